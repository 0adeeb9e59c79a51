// The list of keys.

import { openDialog } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { state } from "./link.js";

const KEYS = {
  "One row at a time": [
    [["1", "…", "9"], "Answer with that class"],
    [["Enter"], "Answer with the marked class"],
    [["a", "…", "z"], "Find a class. If its name starts with a digit, type a space first"],
    [["Shift", "Enter"], "Make a class of what you typed"],
    [["↑", "↓"], "Mark another class"],
    [["PgUp", "PgDn"], "Scroll a long row"],
    [["→"], "Skip this row"],
    [["←"], "Undo"],
  ],
  "Review and Rows": [
    [["←", "↑", "↓", "→"], "Move between rows"],
    [["Space"], "Select a row, or cross it out in Review"],
    [["Enter"], "Label the selected rows, or this one"],
    [["V"], "View this row whole"],
    [["Ctrl", "A"], "Select all that are shown"],
    [["Ctrl", "Enter"], "Confirm the guesses in Review"],
  ],
  Anywhere: [
    [["Esc"], "Go to the screens, then ← → and Enter"],
    [["/"], "Search the rows"],
    [["Ctrl", "Z"], "Undo"],
  ],
};

const IN_A_SEARCH = {
  "One row at a time": [
    [["1"], "It is one of those that you look for"],
    [["2"], "It is not"],
    [["3"], "Not sure"],
    [["N"], "Add a note"],
    [["←"], "Undo"],
  ],
};

const FOR_TAGS = {
  "One row at a time": [
    [["1", "…", "9"], "Tick or untick that tag"],
    [["0"], "Untick all"],
    [["a", "…", "z"], "Find a tag, which Enter then ticks"],
    [["Shift", "Enter"], "Make a tag of what you typed"],
    [["↑", "↓"], "Mark a tag, which Enter then ticks or unticks"],
    [["Enter"], "Save the ticked tags"],
    [["→"], "Skip this row"],
    [["←"], "Undo"],
  ],
};

const line = ([keys, does]) =>
  h(
    "div",
    h(
      "dt",
      keys.map((name) => (name === "…" ? name : h("kbd", name))),
    ),
    h("dd", does),
  );

export function showKeys() {
  const own = state.search ? IN_A_SEARCH : state.task === "tags" && FOR_TAGS;
  const groups = Object.entries({ ...KEYS, ...own });
  openDialog(
    "Keys",
    groups.map(([where, lines]) => [h("h3", where), h("dl.keys", lines.map(line))]),
    "Close",
  );
}
