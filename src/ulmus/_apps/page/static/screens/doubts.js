// Labels to look at again, each beside another: the model's, or an answer that the table overruled.
// A list stays as it came, so no card moves under the hand.

import { askAbout } from "../answers/ask.js";
import { task } from "../answers/tasks.js";
import { sight } from "../frame/gestures.js";
import { act, look, state } from "../frame/link.js";
import { button, empty, fill, h, heading, whenChanged } from "../parts/dom.js";
import { confidence } from "../parts/format.js";
import { chip, rowName, wholeRow, worded } from "../parts/row.js";
import { restand } from "../parts/tiles.js";

const relabel = (row, label) =>
  label !== null && act("label", { rows: [row.position], label, chosen: "doubt" });

const who = ({ source, person }) =>
  source === "given"
    ? "The table says"
    : `${person === state.person ? "You" : (person ?? "Somebody")} said`;

const chance = (row) => confidence(row.share) || "under 1%";

function objection(row) {
  if (row.tag === null) return `The model gives ${row.other} ${chance(row)}.`;
  if (row.isLate) return `That was before ${row.tag} was a tag. The model gives it ${chance(row)}.`;
  return `The model would ${row.other.includes(row.tag) ? "add" : "drop"} ${row.tag} (${chance(row)}).`;
}

const DOUBTS = {
  view: "doubts",
  title: "The least likely labels",
  words:
    "Slips are most often among these, but it may be the model that is wrong. A label that is not listed can be wrong too.",
  none: "The model has no doubt to offer yet. That does not show that every label is right.",
  needsFit: true,
  says: (row) => [
    `${who(row)} ${worded(row.label)}. ${objection(row)}`,
    row.isClear && h("span.badge.alarm", "Looks wrong"),
  ],
  choices: (row) => [
    [() => relabel(row, row.was), "Keep", chip(row.was)],
    [() => relabel(row, row.other), "Change to", chip(row.other)],
    [async () => relabel(row, await askAbout(row)), task().hasSeveral ? "Other tags…" : "Another class…"],
  ],
  isSettled: (row) => worded(row.label) !== worded(row.was) || row.isConfirmed,
};

const CONFLICTS = {
  view: "conflicts",
  title: "Conflicts with the table",
  words:
    "These rows got another label in the table after you had answered them. The table's stands until you choose.",
  none: "No conflict is left.",
  says: (row) => `The table says ${worded(row.label)}. You had said ${worded(row.other)}.`,
  choices: (row) => [
    [() => act("settle", { row: row.position, keep: "table" }), "Keep the table's", chip(row.was)],
    [() => act("settle", { row: row.position, keep: "answer" }), "Use my answer", chip(row.other)],
  ],
  isSettled: (row) => !row.isConflict,
};

export function cardsScreen(kind) {
  const seen = sight();
  const list = h("div.stack", h("p.empty", "The model is learning…"));
  const again = button("", () => ((rows = null), update()), "Look again");
  let rows = null;
  let nLoads = 0;

  function card(row, index) {
    async function choose(action) {
      if (!seen.isSeen() || !(await action())) return;
      const next = list.children[index + 1];
      (next?.querySelector("button") ?? again).focus();
      next?.scrollIntoView({ block: "nearest" });
      seen.show();
    }
    const buttons = kind
      .choices(row)
      .map(([action, ...words]) => button("", () => choose(action), words));
    const facts = h("p.note", `${rowName(row)} · `, kind.says(row));
    return h(
      "section.card.doubt",
      { "aria-label": rowName(row), onkeydown },
      facts,
      wholeRow(row),
      h("div.actions", buttons, h("span.settled")),
    );
  }

  function onkeydown({ key, target, currentTarget }) {
    const first = (card) => card?.querySelector("button");
    const neighbors = {
      ArrowLeft: target.previousElementSibling,
      ArrowRight: target.nextElementSibling,
      ArrowUp: first(currentTarget.previousElementSibling),
      ArrowDown: first(currentTarget.nextElementSibling),
    };
    if (target.matches("button")) neighbors[key]?.focus();
  }

  function mark() {
    rows?.forEach((row, index) => {
      const own = list.children[index];
      own.classList.toggle("done", kind.isSettled(row));
      fill(
        own.querySelector(".settled"),
        kind.isSettled(row) && row.label !== null && ["Saved as ", chip(row.label)],
      );
    });
  }

  async function load() {
    const own = ++nLoads;
    rows = [];
    const fresh = await look(kind.view);
    if (!fresh || own !== nLoads) return;
    rows = fresh.map((row) => ({ ...row, was: row.label }));
    fill(list, rows.length ? rows.map(card) : empty(kind.none));
    again.hidden = !rows.length;
    scrollTo(0, 0);
    if (!document.activeElement.matches("nav a"))
      list.querySelector("button")?.focus({ preventScroll: true });
    seen.show(list.firstChild);
  }

  const follow = whenChanged(async () => rows?.length && (await restand(rows)) && mark());
  function update() {
    follow(state.revision);
    again.disabled = rows === null;
    if (rows === null && !(kind.needsFit && state.isLearning)) load();
  }
  again.hidden = true;
  return {
    node: h(
      `div.stack.${kind.view}`,
      heading(kind.title, kind.words),
      list,
      h("div.actions.centered", again),
    ),
    update,
  };
}

export const doubtsScreen = () => cardsScreen(DOUBTS);
export const conflictsScreen = () => cardsScreen(CONFLICTS);
