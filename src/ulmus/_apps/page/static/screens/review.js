// The rows that the model puts in one class, to confirm or correct many at once.
//
// They come in sheets of one screenful. The sheet on show is the first that has a row left to label,
// so an undo brings back the one that it reopens, and the next returns as it was left.

import { askAbout } from "../answers/ask.js";
import { sight } from "../frame/gestures.js";
import { isCommand } from "../frame/keyboard.js";
import { act, look, state } from "../frame/link.js";
import { button, empty, fill, h, heading, key, menu, whenChanged } from "../parts/dom.js";
import { byName, confidence, count, counted } from "../parts/format.js";
import { chip, rowName } from "../parts/row.js";
import { restand, tiles } from "../parts/tiles.js";

const ORDERS = [
  ["sure", "Surest first"],
  ["unsure", "Least sure first"],
];
const DOCK_MARGIN = 28;
const FEWEST_ROWS = 4;
const KEPT_SHEETS = 10;
const SHEET_MS = 700; // the least time in which a screenful is looked over
const shown = { id: null, order: "sure" };
const crossedOut = new Map(); // by class: the positions, which no later sheet offers again

export function review(id) {
  shown.id = id;
  location.hash = "review";
}

const about = () =>
  heading(
    "Review the guesses",
    "Cross out the rows that do not belong, and confirm the rest. You are then asked about each crossed row.",
  );
const hasGuesses = () => state.classes.some((each) => each.predicted);
const current = () => state.classes.find((each) => each.id === shown.id);
const isDone = (row) => row.label !== null;

function crosses() {
  if (!crossedOut.has(shown.id)) crossedOut.set(shown.id, new Set());
  return crossedOut.get(shown.id);
}

function withoutGuesses() {
  const words = state.nBlank
    ? [
        "There are no guesses yet. ",
        h("a", { href: "#label" }, "Label"),
        " rows of at least two classes first.",
      ]
    : "Every row has a label.";
  return { node: h("div.stack", about(), empty(words)), update() {}, isOutdated: hasGuesses };
}

export function reviewScreen() {
  if (!current() && !hasGuesses()) return withoutGuesses();
  if (!current()) shown.id = state.classes.toSorted((a, b) => b.predicted - a.predicted)[0].id;
  const seen = sight(SHEET_MS);
  const actions = h("div.actions.dock", { hidden: true });
  const nothing = h("p.empty", { hidden: true });
  const grid = tiles({ caption, isDone, onSelect: drawActions, onEnter: relabel });
  grid.node.classList.add("crossing");
  let sheets = [];
  let sheet = null;
  let turn = 0;

  function caption(row) {
    if (isDone(row)) return h("span.standing", h("span.soft", "Saved as"), chip(row.label));
    return [
      h("span.soft.unless-selected", `${confidence(row.share) || "0%"} sure`),
      h("b.if-selected", `Not ${current().name}`),
    ];
  }

  const isWaiting = (own) =>
    own.rows.some((row) => !isDone(row) && !(own.isLeft && crosses().has(row.position)));

  async function turnToSheet() {
    const own = ++turn;
    if (sheets.length && !(await restand(sheets.flatMap((each) => each.rows)))) return;
    let [next, rows] = [sheets.find(isWaiting), []];
    if (!next && current()) {
      const without = [...crosses()].join(" ");
      rows = await look("class", { name: current().name, order: shown.order, without });
    }
    if (own !== turn || !rows || !node.isConnected) return;
    if (next && next === sheet) return grid.refresh();
    scrollTo(0, 0);
    if (rows.length)
      sheets = [...sheets.slice(1 - KEPT_SHEETS), (next = { rows: screenful(rows) })];
    sheet = next;
    grid.draw(sheet?.rows ?? [], { selection: crosses() });
    seen.show(grid.node);
    nothing.hidden = Boolean(sheet);
    fill(
      nothing,
      state.hasFreshGuesses
        ? "The model puts no further row in this class."
        : "The model is learning…",
    );
    if (!document.activeElement.matches("select, nav a")) grid.focus(0);
  }

  // So that nobody confirms rows that were out of sight.
  function screenful(rows) {
    grid.draw(rows);
    const floor =
      document.querySelector("footer").getBoundingClientRect().top -
      actions.offsetHeight -
      DOCK_MARGIN;
    const inSight = [...grid.node.children].filter(
      (own) => own.getBoundingClientRect().bottom <= floor,
    );
    return rows.slice(0, Math.max(inSight.length, Math.min(FEWEST_ROWS, columns())));
  }
  const columns = () => getComputedStyle(grid.node).gridTemplateColumns.split(" ").length;

  async function save(rows, label) {
    const isSaved = await act("label", {
      rows: rows.map((row) => row.position),
      label,
      chosen: "review",
    });
    for (const row of isSaved ? rows : []) row.label = label;
    return isSaved;
  }

  async function confirm() {
    const [rows, crossed] = [grid.unselected(), grid.selected()];
    if (rows.length && seen.isSeen() && (await save(rows, current().name))) relabel(crossed);
  }

  // Each by itself, since rows that do not belong here need not belong together.
  async function relabel(rows) {
    const { name } = current();
    for (const [index, row] of rows.entries()) {
      const isCrossed = crosses().has(row.position) && !isDone(row);
      const place = rows.length > 1 ? ` (${index + 1}/${rows.length})` : "";
      const title = `${rowName(row)} is not ${name}. What is it?${place}`;
      const label = await askAbout(row, isCrossed ? { title, without: name } : {});
      if (label === null) break;
      crosses()[label === name ? "delete" : "add"](row.position);
      if (!(await save([row], label))) break;
    }
    if (rows.length) grid.focus();
  }

  function leave() {
    sheet.isLeft = true;
    turnToSheet();
  }

  function drawActions() {
    const [n, crossed] = [grid.unselected().length, grid.selected()];
    const which = crossed.length ? `the other ${count(n)}` : counted(n, "row");
    actions.hidden = !n && !crossed.length;
    fill(
      actions,
      n > 0 &&
        button(
          "primary",
          confirm,
          h("span", `Confirm ${which} as `, h("b", current().name)),
          key("Ctrl Enter"),
        ),
      crossed.length > 0 &&
        button(
          "",
          () => relabel(crossed),
          `Label ${counted(crossed.length, "crossed row")}`,
          key("Enter"),
        ),
      n === 0 && button("quiet", leave, "Leave blank, and go on"),
    );
  }

  const choose = (field) => (value) => {
    shown[field] = value;
    [sheets, sheet] = [[], null];
    grid.draw([]);
    turnToSheet();
  };
  const classes = menu("Class", choose("id"));
  const orders = menu("Order", choose("order"));
  orders.offer(ORDERS, shown.order);

  const onkeydown = (event) => event.key === "Enter" && isCommand(event) && confirm();
  const top = h("div.top", about(), h("div.actions.menus", classes.node, orders.node));
  const node = h("div.stack", { onkeydown }, top, grid.node, nothing, actions);
  const follow = whenChanged(turnToSheet);
  function update() {
    const options = state.classes.map((each) => [each.id, each.name]);
    classes.offer(
      options.sort((one, other) => byName(one[1], other[1])),
      shown.id,
    );
    follow(state.revision, !sheet && state.hasFreshGuesses);
  }
  return { node, update, focus: () => grid.focus(), isOutdated: () => !current() };
}
