// Finding rows by their words or their number. With nothing typed, the latest answers.

import { button, fill, h, heading, whenChanged } from "./dom.js";
import { count, counted } from "./format.js";
import { look, state } from "./link.js";
import { standing } from "./row.js";
import { tiles } from "./tiles.js";

const PAUSE_MS = 200;
let typed = "";

function summary({ rows, isComplete }) {
  if (!typed.trim())
    return rows.length
      ? "Your latest answers. Select one to change it."
      : "Your answers will show here.";
  if (!rows.length) return "No row has all of these words.";
  return isComplete
    ? `${counted(rows.length, "row")} found.`
    : `The first ${count(rows.length)} rows found. Add a word to narrow them down.`;
}

export function searchScreen() {
  const input = h("input", {
    type: "search",
    "aria-label": "Words or a row number",
    placeholder: "Words, or a row number",
    value: typed,
    oninput,
    onkeydown,
  });
  const found = h("p.soft", { role: "status" });
  const actions = h("div.actions.dock", { hidden: true });
  const all = button("quiet", () => grid.toggleAll());
  const grid = tiles({
    caption: standing,
    onSelect() {
      const nLeft = grid.unselected().length;
      all.hidden = !grid.rows().length;
      fill(all, nLeft ? "Select all" : "Select none");
      actions.hidden = nLeft === grid.rows().length;
      fill(actions, grid.labeling("primary"));
    },
    onLabeled: () => grid.focus(),
  });
  all.hidden = true;
  let timer;

  async function load() {
    clearTimeout(timer);
    const words = typed;
    const result = await look("search", { words });
    if (!result || words !== typed) return;
    fill(found, summary(result));
    grid.draw(result.rows);
  }

  function oninput() {
    typed = input.value;
    clearTimeout(timer);
    timer = setTimeout(load, PAUSE_MS);
  }

  function onkeydown(event) {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    load().then(() => grid.focus(0));
  }

  const reload = whenChanged(load);
  const about = heading(
    "Search",
    "Find rows of a class that has not come up yet, or change an answer.",
  );
  const node = h(
    "div.stack",
    h("div.top", about, input),
    h("div.actions", found, all),
    grid.node,
    actions,
  );
  return {
    node,
    focus: () => (input.focus(), input.select()),
    update: () => reload(state.revision),
  };
}
