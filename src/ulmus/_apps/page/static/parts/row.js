// A row as a person reads it: pictures, then texts, then the values that matter most.

import { task } from "../answers/tasks.js";
import { state } from "../frame/link.js";
import { h } from "./dom.js";
import { confidence, count } from "./format.js";

const HUES = [255, 60, 155, 22, 305, 205, 100, 350]; // far apart; further classes lie between them
const LONG_TEXT = 400; // characters, beyond which a text is set for reading and not for a glance
let isUnfolded = false;

export function dot(name) {
  const id = state.classes.find((each) => each.name === name)?.id;
  return (
    id >= 0 &&
    h("span.dot", { "--hue": HUES[id % HUES.length] + 17 * Math.floor(id / HUES.length) })
  );
}

// A long name breaks after an underscore, and not within a word.
export const named = (name) =>
  h(
    "bdi",
    name.split(/(?<=_)/).map((part, index) => [index > 0 && h("wbr"), part]),
  );

// A label is a text, or a list of tags.
export const chip = (label) =>
  Array.isArray(label)
    ? h("span.tag-set", label.length ? label.map(chip) : h("span.chip", "no tag"))
    : h("span.chip", dot(label), named(label));

export const worded = (label) => (Array.isArray(label) ? label.join("; ") || "no tag" : label);

export const rowName = (row) => `Row ${count(row.number)}`;

// Who labeled the row and as what, or else the guess.
export function standing(row) {
  const words = (...parts) => h("span.soft", parts.filter(Boolean).join(" · "));
  if (row.label !== null)
    return h(
      "span.standing",
      chip(row.label),
      words(row.source === "given" ? "in the table" : (row.person ?? "answered")),
      row.source === "conflict" && h("span.badge.alarm", "In conflict"),
    );
  const blank = [row.isSkipped && "skipped", row.source === "blank" && "left blank"];
  if (row.guess === null) return words("No label", ...blank);
  const guess = `guess ${confidence(row.confidence ?? 0)}`.trim();
  return h("span.standing.guessed", chip(task().spell(row.guess)), words(guess, ...blank));
}

// The text, with these words marked wherever they stand.
function marked(text, words) {
  if (!words.length) return text;
  const literal = (word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const longestFirst = words.toSorted((one, other) => other.length - one.length);
  const pieces = text.split(new RegExp(`(${longestFirst.map(literal).join("|")})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? h("mark", piece) : piece));
}

export function picture(field) {
  const image = h("img", { src: field.address, alt: `Picture ${field.text}` });
  image.onerror = () => image.replaceWith(h("p.broken", `Cannot show ${field.text}`));
  return h("div.picture", image);
}

function value(field, words) {
  const place =
    field.place !== undefined &&
    h("span.place", {
      "--share": field.place,
      title: `Higher than ${Math.round(100 * field.place)}% of this column`,
    });
  const text = field.text ? h("bdi", marked(field.text, words)) : h("span.soft", "blank");
  return h("div", h("dt", { title: field.name }, field.name), h("dd", text, place));
}

const values = (fields, words = []) =>
  fields.length > 0 &&
  h(
    "dl.values",
    fields.map((field) => value(field, words)),
  );

function text(field, isNamed, words = []) {
  const body = h(
    field.text.length > LONG_TEXT ? "p.text.long" : "p.text",
    { dir: "auto" },
    field.text ? marked(field.text, words) : h("span.soft", "blank"),
  );
  return isNamed ? h("div", h("p.name", field.name), body) : body;
}

export function wholeRow(row) {
  const rest =
    row.others.length > 0 &&
    h(
      "details",
      { open: isUnfolded, ontoggle: (event) => (isUnfolded = event.target.open) },
      h(
        "summary",
        row.others.length === 1 ? "1 more column" : `${count(row.others.length)} more columns`,
      ),
      values(row.others),
    );
  const texts = row.texts.map((field) => text(field, row.texts.length > 1));
  const pictures = row.pictures.map((field) => h("div", picture(field), h("p.note", field.text)));
  return h("div.row", pictures, texts, values(row.values), rest);
}

export function briefRow(row, words = []) {
  const texts = row.texts.filter((field) => field.text).map((field) => text(field, false, words));
  return h("div.row.brief", row.pictures.map(picture), texts, values(row.values, words));
}
