// Many rows at once, to select and label together.

import { askLabel } from "./dialogs.js";
import { button, fill, h, key } from "./dom.js";
import { counted } from "./format.js";
import { act, look } from "./link.js";
import { briefRow, rowName, wholeRow } from "./row.js";

// `caption` says what stands under a row. `onSelect` runs when the selection changes.
export function tiles({ caption, onSelect, onLabeled }) {
  const node = h("ul.tiles", {
    role: "listbox",
    "aria-label": "Rows",
    "aria-multiselectable": "true",
    onkeydown,
  });
  const selected = new Set();
  let rows = [];
  let at = 0;

  function draw(fresh) {
    const hadFocus = node.contains(document.activeElement);
    rows = fresh;
    selected.clear();
    node.hidden = !rows.length;
    fill(
      node,
      rows.map((row, index) =>
        h(
          "li.tile",
          {
            role: "option",
            "aria-selected": "false",
            tabindex: -1,
            "data-row": row.number,
            title: rowName(row),
            onclick: (event) => click(index, event),
          },
          briefRow(row),
          h("div.about", caption(row), h("span.tick")),
        ),
      ),
    );
    move(Math.min(at, rows.length - 1), hadFocus);
    onSelect();
  }

  function move(index, takesFocus = true) {
    at = Math.max(index, 0);
    [...node.children].forEach((tile, each) => (tile.tabIndex = each === at ? 0 : -1));
    if (takesFocus) node.children[at]?.focus();
  }

  function select(indices, isOn) {
    for (const index of indices) {
      selected[isOn ? "add" : "delete"](rows[index]);
      node.children[index].setAttribute("aria-selected", String(isOn));
    }
    onSelect();
  }

  function click(index, { shiftKey }) {
    const span = [...rows.keys()].slice(Math.min(at, index), Math.max(at, index) + 1);
    select(shiftKey ? span : [index], shiftKey || !selected.has(rows[index]));
    move(index);
  }

  const toggleAll = () => select(rows.keys(), selected.size < rows.length);

  async function label() {
    const chosen = selected.size ? [...selected] : [rows[at]];
    const whole = chosen.length === 1 && (await look("row", { position: chosen[0].position }));
    const what =
      chosen.length === 1 ? rowName(chosen[0]).toLowerCase() : counted(chosen.length, "row");
    const answer = await askLabel(`Label ${what}`, { above: whole && wholeRow(whole) });
    if (
      answer !== null &&
      (await act("label", { rows: chosen.map((row) => row.position), label: answer }))
    )
      onLabeled(chosen);
  }

  function onkeydown(event) {
    const across = getComputedStyle(node).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
    const isCommand = event.ctrlKey || event.metaKey;
    if (step && !event.altKey) move(rows[at + step] ? at + step : at);
    else if (event.key === " ") click(at, {});
    else if (event.key === "Enter" && !isCommand) label();
    else if (event.key === "a" && isCommand) toggleAll();
    else return;
    event.preventDefault();
  }

  const labeling = (kind = "") =>
    selected.size > 0 &&
    button(kind, label, `Label ${counted(selected.size, "row")} as…`, key("Enter"));
  const unselected = () => rows.filter((row) => !selected.has(row));
  return {
    node,
    draw,
    labeling,
    toggleAll,
    unselected,
    rows: () => rows,
    focus: (index = at) => move(index),
  };
}
