// Which number key answers with which class. The server keeps the style, and the fixed keys.

import { state } from "../frame/link.js";

const DIGITS = [..."123456789"];

export const STYLES = {
  fixed: {
    title: "Each stays with its class",
    keys: () =>
      state.classes
        .filter((each) => each.key)
        .map((each) => [each.key, each.name])
        .sort(),
  },
  ranked: {
    title: "For each row's likeliest classes",
    // A key answers at once, so it must not be how a name begins.
    keys: (likeliest) =>
      DIGITS.filter((key) => !state.classes.some((each) => each.name.startsWith(key)))
        .slice(0, likeliest.length)
        .map((key, index) => [key, likeliest[index]]),
  },
  off: { title: "Off: digits are typed", keys: () => [] },
};

// Returns a Map from name to key, in the order of the keys.
export const keyed = (likeliest) =>
  new Map(STYLES[state.keyStyle ?? "off"].keys(likeliest).map(([key, name]) => [name, key]));
