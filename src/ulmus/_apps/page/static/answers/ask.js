// Asking for a label in a dialog.

import { sight } from "../frame/gestures.js";
import { look } from "../frame/link.js";
import { openDialog } from "../parts/dialogs.js";
import { rowName, wholeRow } from "../parts/row.js";
import { task } from "./tasks.js";

// Resolves to the label, or to null. The other options are the widget's.
export async function askLabel(title, { above = null, make = task().widget, ...options } = {}) {
  const seen = sight();
  let chosen = null;
  function choose(label) {
    if (!seen.isSeen()) return;
    chosen = label;
    dialog.close();
  }
  const widget = make({ choose, ...options });
  const { dialog, closed } = openDialog(title, [above, widget.node]);
  widget.offer();
  widget.input.focus();
  seen.show(dialog);
  await closed;
  return chosen;
}

export async function askAbout(
  row,
  { title = `Label ${rowName(row).toLowerCase()}`, ...options } = {},
) {
  const whole = await look("row", { position: row.position });
  return whole && askLabel(title, { above: wholeRow(whole), ticked: row.label ?? row.guess, ...options });
}
