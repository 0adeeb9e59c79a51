// The end of a search: what is promised, and the files.

import { act, post, state } from "../frame/link.js";
import { confirm } from "../parts/dialogs.js";
import { button, fill, h, heading, whenChanged } from "../parts/dom.js";
import { isWritten, nameField, option, writtenFiles } from "../parts/files.js";
import { searchPanel } from "../parts/search-panel.js";
import { workBar } from "./starting.js";

const chosen = { name: null, found: true, report: true };

export async function startSearch({ name }) {
  const words = `The likeliest rows come first, until there is a promise that 95% of “${name}” has been found. Your answers are kept, and the checks so far will no longer measure the accuracy.`;
  if (await confirm(`Find all of “${name}”?`, words, "Start the search")) await turn(name, "read");
}

async function endSearch() {
  const words =
    "Your answers are kept, and a model will fill in the other rows. A later search would have to draw its random records anew.";
  if (await confirm("End the search?", words, "End it")) await turn("", "label");
}

async function turn(name, screen) {
  if (await act("find", { name })) location.hash = screen;
}

export function foundScreen() {
  chosen.name ??= state.output;
  const panel = searchPanel({ leadsOn: false });
  const caution = h(
    "p.caution",
    "Nothing is promised yet. You can write what you have, and the report will say so.",
  );
  const name = nameField(chosen);
  const writing = h("button.primary", "Write the files");
  const result = h("div.result", { role: "status" });
  const work = workBar();

  async function write(event) {
    event.preventDefault();
    if (writing.disabled) return;
    writing.disabled = true;
    update();
    await post("write", { ...chosen, maxError: null });
    writing.disabled = false;
    update();
    writing.focus();
  }

  const drawResult = whenChanged((isWriting) =>
    fill(result, isWriting ? work.node : state.written && writtenFiles()),
  );

  function update() {
    panel.update();
    caution.hidden = state.search.holds;
    drawResult(writing.disabled, state.written, isWritten());
    work.update();
  }

  const files = h(
    "form.card.stack",
    { onsubmit: write },
    caution,
    h("label.field", "The new table, saved beside the original", name),
    h(
      "div",
      option(chosen, "found", "Also the found records alone"),
      option(chosen, "report", "Also a report, with a paragraph for a methods section"),
    ),
    writing,
    result,
  );
  const node = h(
    "div.stack",
    heading("Finish", "Records that you have not read get no label, and are marked as unread."),
    h("div.pair.even", panel.node, files),
    h("div", button("quiet", endSearch, "Fill in the column instead…")),
  );
  return { node, update, focus: () => name.focus({ preventScroll: true }) };
}
