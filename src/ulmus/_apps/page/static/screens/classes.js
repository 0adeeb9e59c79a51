// The classes: their descriptions, sizes and keys, to add, rename, merge, split and remove.

import { askLabel } from "../answers/ask.js";
import { isSameName } from "../answers/matching.js";
import { STYLES } from "../answers/number-keys.js";
import { act, state } from "../frame/link.js";
import { askChoice, askTexts, confirm } from "../parts/dialogs.js";
import { button, empty, fill, h, heading, key, menu, whenChanged } from "../parts/dom.js";
import { byName, count, counted } from "../parts/format.js";
import { chip } from "../parts/row.js";
import { startSearch } from "./found.js";
import { review } from "./review.js";
import { showRows } from "./rows.js";

const nameField = (value) => ({ label: "Name", value, maxlength: 200, required: true });
const aboutField = (value) => ({
  label: "What belongs in it, and what does not",
  value,
  maxlength: 1000,
});

async function add() {
  const texts = await askTexts("A new class", [nameField(""), aboutField("")], "Add");
  if (texts) await act("add", { name: texts[0], description: texts[1] });
}

async function describe({ name, description }) {
  const texts = await askTexts(`Describe “${name}”`, [aboutField(description)], "Save");
  if (texts && texts[0] !== description) await act("describe", { name, description: texts[0] });
}

async function merge(name, other) {
  const words = `Every row labeled “${name}” becomes “${other}”. You can undo this.`;
  if (other !== null && (await confirm("Merge two classes?", words, "Merge")))
    await act("merge", { name, new: other });
}

async function rename({ name }) {
  const [wanted] = (await askTexts(`Rename “${name}”`, [nameField(name)], "Rename")) ?? [name];
  const others = state.classes.map((each) => each.name).filter((each) => each !== name);
  const other =
    others.find((each) => each === wanted) ?? others.find((each) => isSameName(each, wanted));
  if (wanted !== name) await (other ? merge(name, other) : act("rename", { name, new: wanted }));
}

async function remove({ name, labeled }) {
  const words = `Its ${counted(labeled, "labeled row")} will be blank again, for you or the model to fill. You can undo this.`;
  if (!labeled || (await confirm(`Remove “${name}”?`, words, "Remove")))
    await act("remove", { name });
}

const CHANGES = [
  ["Rename", rename],
  [
    "Merge into another class",
    async ({ name }) =>
      merge(name, await askLabel(`Merge “${name}” into`, { without: name, canMake: false })),
  ],
  [
    "Split in two",
    ({ name }) =>
      showRows(
        { name },
        `To split “${name}”, select the rows that belong apart, and label them with a new class. Its labeled rows come first: go through all of those, and the model follows.`,
      ),
  ],
  ["Find all of it", startSearch],
  ["Remove", remove],
];

async function change(own) {
  const chosen = await askChoice(
    `Change “${own.name}”`,
    "Your table itself is never changed.",
    CHANGES,
  );
  await chosen?.(own);
}

const ranged = (label, figure) =>
  h(
    "td.figure",
    { "data-label": label },
    figure
      ? [count(figure.value), h("small", `${count(figure.low)} to ${count(figure.high)}`)]
      : "–",
  );

function line(own) {
  const action = (words, onclick) =>
    h(
      "button.quiet",
      { type: "button", "aria-label": `${words.replace("…", "")} ${own.name}`, onclick },
      words,
    );
  const shortcut = state.keyStyle === "fixed" && own.key && key(own.key);
  return h(
    "tr",
    h(
      "th",
      { scope: "row" },
      shortcut,
      chip(own.name),
      own.description && h("small", { dir: "auto" }, own.description),
    ),
    h("td.figure", { "data-label": "Labeled" }, count(own.labeled)),
    h("td.figure", { "data-label": "Guessed" }, count(own.predicted)),
    ranged("Found", own.found),
    ranged("Missed", own.missed),
    h(
      "td",
      h(
        "div.actions",
        action("Review", () => review(own.id)),
        action("Describe", () => describe(own)),
        action("Change…", () => change(own)),
      ),
    ),
  );
}

function table(classes) {
  const figures = ["Labeled", "Guessed", "Found", "Missed"].map((title) => h("th.figure", title));
  const head = h("tr", h("th", "Class"), figures, h("th", h("span.unseen", "Actions")));
  const lines = classes.toSorted((one, other) => byName(one.name, other.name)).map(line);
  return [
    h("div.card", h("table.classes", h("thead", head), h("tbody", lines))),
    h(
      "p.note",
      "Of a class's rows without a label, the model gets about so many right (found), and takes so many for another class (missed). Below each is its 90% range. Guesses are no measure of how common a class is: see ",
      h("a", { href: "#shares" }, "Shares"),
      ".",
    ),
  ];
}

export function classesScreen() {
  const body = h("div.stack");
  const keys = menu("Number keys", (style) => act("keys", { style }));
  const draw = whenChanged((classes) => {
    const focused = [...body.querySelectorAll("button")].indexOf(document.activeElement);
    fill(
      body,
      classes.length ? table(classes) : empty("No class yet. Add one here, or as you answer."),
    );
    const buttons = body.querySelectorAll("button");
    buttons[Math.min(focused, buttons.length - 1)]?.focus();
  });
  function update() {
    keys.node.hidden = !state.classes.length;
    keys.offer(
      Object.entries(STYLES).map(([style, { title }]) => [style, title]),
      state.keyStyle,
    );
    // A dialog gives the focus back to the button that opened it, which must still be there.
    if (!document.querySelector("dialog[open]")) draw(state.classes, state.keyStyle);
  }
  const about = heading("Classes", "A class's description is shown while you answer.");
  const top = h(
    "div.top",
    about,
    h("div.actions.menus", keys.node, button("", add, "Add a class")),
  );
  return { node: h("div.stack", top, body), update };
}
