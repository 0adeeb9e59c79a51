// Labels that the rest of the labels speak against.

import { askLabel } from "./dialogs.js";
import { button, empty, fill, h, heading, whenChanged } from "./dom.js";
import { confidence } from "./format.js";
import { act, look, state } from "./link.js";
import { chip, rowName, wholeRow } from "./row.js";

export function doubtsScreen() {
  const list = h("div.stack");
  let at = 0;

  function doubt({ row, better, share }, index) {
    function settle(label) {
      at = index;
      if (label !== null) act("label", { rows: [row.position], label });
    }
    const other = async () => settle(await askLabel(`Label ${rowName(row).toLowerCase()}`));
    const who = row.source === "given" ? "The table says" : "You said";
    return h(
      "section.card.doubt",
      { "aria-label": rowName(row) },
      h(
        "p.note",
        `${rowName(row)} · ${who} ${row.label}, but the model is ${confidence(share)} sure of ${better}.`,
      ),
      wholeRow(row),
      h(
        "div.actions",
        button("", () => settle(row.label), "Keep", chip(row.label)),
        button("", () => settle(better), "Change to", chip(better)),
        button("quiet", other, "Another class…"),
      ),
    );
  }

  // The list waits for the model, and then stays: it must not shift while someone reads it.
  const load = whenChanged(async () => {
    const doubts = await look("doubts");
    if (!doubts) return;
    fill(list, doubts.length ? doubts.map(doubt) : empty("No label looks wrong."));
    list.children[Math.min(at, doubts.length - 1)]
      ?.querySelector("button")
      .focus({ preventScroll: true });
  });
  const about = heading(
    "Labels that look wrong",
    "The other labels speak against these. It may be the model that is wrong.",
  );
  return {
    node: h("div.stack", about, list),
    update: () => state.isLearning || load(state.revision),
  };
}
