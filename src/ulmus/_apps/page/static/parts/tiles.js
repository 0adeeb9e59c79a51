// Many rows at once, to select and label together.

import { isCommand, letter } from "../frame/keyboard.js";
import { look } from "../frame/link.js";
import { openDialog } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { briefRow, rowName, wholeRow } from "./row.js";

async function enlarge(row) {
  const whole = await look("row", { position: row.position });
  if (whole) openDialog(rowName(row), wholeRow(whole), "Close").dialog.classList.add("wide");
}

// Brings these rows' labels and guesses up to date, and returns whether that worked.
export async function restand(rows) {
  const fresh = await look("standings", { rows: rows.map((row) => row.position).join(" ") });
  fresh?.forEach((standing, index) => Object.assign(rows[index], standing));
  return Boolean(fresh);
}

// `caption` says what stands under a row. A row that `isDone` cannot be selected. `onEnter` gets the
// selected rows, or else the one that has the focus.
export function tiles({ caption, onSelect, onEnter, isDone = () => false }) {
  const node = h("ul.tiles", {
    role: "listbox",
    "aria-label": "Rows",
    "aria-multiselectable": "true",
    onkeydown,
  });
  let rows = [];
  let marked = new Set(); // positions
  let at = 0;

  const tile = (row, index, words) =>
    h(
      "li.tile",
      {
        role: "option",
        tabindex: -1,
        "data-row": row.number,
        title: rowName(row),
        onclick: (event) => click(index, event),
      },
      briefRow(row, words),
      h("div.about"),
      h("span.zoom", { title: "View whole (V)", "aria-hidden": "true" }),
    );

  function draw(fresh, { selection = new Set(), words = [], from = 0 } = {}) {
    const hadFocus = node.contains(document.activeElement);
    [rows, marked] = [fresh, selection];
    node.hidden = !rows.length;
    fill(
      node,
      rows.map((row, index) => tile(row, index, words)),
    );
    refresh();
    move(Math.min(from, rows.length - 1), hadFocus);
  }

  // Every row stays in its place.
  function refresh() {
    rows.forEach((row, index) => {
      const own = node.children[index];
      own.setAttribute("aria-selected", String(isSelected(row)));
      own.classList.toggle("done", isDone(row));
      fill(own.querySelector(".about"), caption(row), h("span.tick"));
    });
    onSelect();
  }

  function move(index, takesFocus = true) {
    at = Math.max(index, 0);
    [...node.children].forEach((own, each) => (own.tabIndex = each === at ? 0 : -1));
    if (takesFocus) node.children[at]?.focus();
  }

  const isSelected = (row) => marked.has(row.position) && !isDone(row);
  const selected = () => rows.filter(isSelected);
  const unselected = () => rows.filter((row) => !isSelected(row) && !isDone(row));

  function select(some, isOn) {
    for (const row of some.filter((own) => !isDone(own)))
      marked[isOn ? "add" : "delete"](row.position);
    refresh();
  }

  function click(index, { shiftKey, target }) {
    const span = rows.slice(Math.min(at, index), Math.max(at, index) + 1);
    if (target?.matches(".zoom")) enlarge(rows[index]);
    else select(shiftKey ? span : [rows[index]], shiftKey || !isSelected(rows[index]));
    move(index);
  }

  const toggleAll = () => select(rows, unselected().length > 0);

  function onkeydown(event) {
    const across = getComputedStyle(node).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
    if (step && !event.altKey) move(rows[at + step] ? at + step : at);
    else if (event.key === " ") click(at, {});
    else if (event.key === "Enter" && !isCommand(event))
      onEnter(selected().length ? selected() : [rows[at]]);
    else if (letter(event) === "a" && isCommand(event)) toggleAll();
    else if (letter(event) === "v" && !isCommand(event)) enlarge(rows[at]);
    else return;
    event.preventDefault();
  }

  return {
    node,
    draw,
    refresh,
    select,
    toggleAll,
    selected,
    unselected,
    focus: (index = at) => move(index),
  };
}
