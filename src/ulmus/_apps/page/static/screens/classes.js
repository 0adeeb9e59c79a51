// The classes: their descriptions, sizes and keys, to add, rename, merge, split and remove.

import { askLabel } from "../answers/ask.js";
import { classPicker } from "../answers/class-picker.js";
import { isSameName } from "../answers/matching.js";
import { STYLES } from "../answers/number-keys.js";
import { task } from "../answers/tasks.js";
import { act, state } from "../frame/link.js";
import { askChoice, askTexts, confirm } from "../parts/dialogs.js";
import { button, empty, fill, h, heading, key, menu, whenChanged } from "../parts/dom.js";
import { byName, count, counted, percent } from "../parts/format.js";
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
  const texts = await askTexts(`A new ${task().one}`, [nameField(""), aboutField("")], "Add");
  if (texts) await act("add", { name: texts[0], description: texts[1] });
}

async function describe({ name, description }) {
  const texts = await askTexts(`Describe “${name}”`, [aboutField(description)], "Save");
  if (texts && texts[0] !== description) await act("describe", { name, description: texts[0] });
}

async function merge(name, other) {
  const words = `Every row labeled “${name}” becomes “${other}”. You can undo this.`;
  if (other !== null && (await confirm(`Merge two ${task().many.toLowerCase()}?`, words, "Merge")))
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
  const fate = task().hasSeveral
    ? "keep the other tags"
    : "be blank again, for you or the model to fill";
  const words = `Its ${counted(labeled, "labeled row")} will ${fate}. You can undo this.`;
  if (!labeled || (await confirm(`Remove “${name}”?`, words, "Remove")))
    await act("remove", { name });
}

async function mergeInto({ name }) {
  const options = { without: name, canMake: false, make: classPicker };
  await merge(name, await askLabel(`Merge “${name}” into`, options));
}

const TAG_CHANGES = [
  ["Rename", rename],
  ["Merge into another tag", mergeInto],
  ["Remove", remove],
];

const CHANGES = [
  ["Rename", rename],
  ["Merge into another class", mergeInto],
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
    task().hasSeveral ? TAG_CHANGES : CHANGES,
  );
  await chosen?.(own);
}

const MEASURES = {
  classification: {
    titles: ["Found", "Missed"],
    spell: count,
    words:
      "Of a class's rows without a label, the model gets about so many right (found), and takes so many for another class (missed).",
  },
  tags: {
    titles: ["Precision", "Recall"],
    spell: percent,
    words:
      "Of the blank rows that the model gives a tag, about this share has it (precision). Of those that have it, this share gets it (recall).",
  },
};

function ranged(title, own) {
  const [figure, { spell }] = [own[title.toLowerCase()], MEASURES[state.task]];
  return h(
    "td.figure",
    { "data-label": title },
    figure
      ? [spell(figure.value), h("small", `${spell(figure.low)} to ${spell(figure.high)}`)]
      : "–",
  );
}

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
    MEASURES[state.task].titles.map((title) => ranged(title, own)),
    h(
      "td",
      h(
        "div.actions",
        task().hasSeveral
          ? action("Rows", () => showRows({ name: own.name }))
          : action("Review", () => review(own.id)),
        action("Describe", () => describe(own)),
        action("Change…", () => change(own)),
      ),
    ),
  );
}

function table(classes) {
  const { titles, words } = MEASURES[state.task];
  const figures = ["Labeled", "Guessed", ...titles].map((title) => h("th.figure", title));
  const head = h("tr", h("th", "Name"), figures, h("th", h("span.unseen", "Actions")));
  const lines = classes.toSorted((one, other) => byName(one.name, other.name)).map(line);
  return [
    h("div.card", h("table.classes", h("thead", head), h("tbody", lines))),
    h(
      "p.note",
      words,
      ` Below each is its 90% range. Guesses are no measure of how common a ${task().one} is: see `,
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
      classes.length ? table(classes) : empty("None yet. Add one here, or as you answer."),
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
  const about = heading(task().many, `A ${task().one}'s description is shown while you answer.`);
  const top = h(
    "div.top",
    about,
    h("div.actions.menus", keys.node, button("", add, `Add a ${task().one}`)),
  );
  return { node: h("div.stack", top, body), update };
}
