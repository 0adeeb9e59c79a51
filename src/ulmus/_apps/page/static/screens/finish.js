// Choosing the error to accept, writing the files, and going on to the rows that are left. It opens
// at once, and the counts fill in when the model has learned every answer.

import { task } from "../answers/tasks.js";
import { sight } from "../frame/gestures.js";
import { act, look, post, state } from "../frame/link.js";
import { empty, fill, h, heading, whenChanged } from "../parts/dom.js";
import { isWritten, nameField, option, writtenFiles } from "../parts/files.js";
import { counted } from "../parts/format.js";
import { isPromising, level, outcome, restButton } from "./levels.js";
import { workBar } from "./starting.js";

const chosen = { name: null, model: true, report: true };
const hasLabels = () => state.nAnswered + state.nGiven > 0;

// While checks would still fill more rows, those are the shorter way on.
function onward({ nBlank, maxError }, offer) {
  if (!nBlank)
    return (
      !state.nDisputes &&
      h(
        "p",
        h("b", "The column is complete."),
        " You can stop Ulmus now, with Ctrl-C in its terminal.",
      )
    );
  const guesses = maxError === null ? "" : ", with the model's guess beside them";
  return [
    h("p", `${counted(nBlank, "row is", "rows are")} still blank${guesses}.`),
    h("div", restButton(offer && isPromising(offer) ? "" : "primary.onward", nBlank)),
  ];
}

export function finishScreen() {
  const about = heading("Finish", task().finishing);
  if (!hasLabels()) {
    const nothing = empty(
      "There is nothing to write yet. ",
      h("a", { href: "#label" }, "Label"),
      " some rows first.",
    );
    return { node: h("div.stack", about, nothing), update() {}, isOutdated: hasLabels };
  }
  chosen.name ??= state.output;
  const seen = sight();
  const levels = state.errors.map((maxError) => level(maxError, aim));
  const advice = h("p.advice");
  const summary = h("div.stack", { "aria-live": "polite" });
  const result = h("div.result", { role: "status" });
  const writing = h("button.primary", "Write the files");
  const work = workBar();
  const waiting = workBar("The model is going through all rows");
  const name = nameField(chosen);
  let offers = null;
  let wanted; // an error that is chosen, and not yet saved
  let isWriting = false;

  // Arrow keys choose faster than the server saves.
  async function aim(maxError) {
    const isSaving = wanted !== undefined;
    wanted = maxError;
    if (isSaving) return;
    while (wanted !== state.maxError && (await act("aim", { maxError: wanted })));
    wanted = undefined;
    update();
  }

  const offer = (maxError) => offers?.levels.find((each) => each.maxError === maxError);

  async function write(event) {
    event.preventDefault();
    if (writing.disabled || wanted !== undefined || !seen.isSeen()) return;
    isWriting = true;
    update();
    await post("write", { ...chosen, maxError: state.maxError });
    isWriting = false;
    update();
    result.scrollIntoView({ block: "nearest" });
    (files.querySelector(".onward") ?? writing).focus();
  }

  const load = whenChanged(async () => {
    offers = null;
    const fresh = await look("offers");
    if (fresh?.revision !== state.revision) return;
    offers = fresh;
    seen.show();
    update();
  });

  const drawOffers = whenChanged(() => {
    for (const each of levels) each.show(offer(each.maxError));
    if (!offers) fill(summary, waiting.node);
    else if (offer(state.maxError)) fill(summary, outcome(offer(state.maxError)));
    else fill(summary, h("p", `The model needs two ${task().noun} before it can fill in any row.`));
  });

  const written = () => [writtenFiles(), isWritten() && onward(state.written, offer(state.maxError))];
  const drawResult = whenChanged(() =>
    fill(result, isWriting ? work.node : state.written && written()),
  );

  function update() {
    load(state.revision);
    fill(
      advice,
      state.isLearning ? "The model is learning your last answers…" : state.advice.sentence,
      state.nDisputes > 0 && [
        " Rows on which people differ stay blank: ",
        h("a", { href: "#people" }, `settle ${counted(state.nDisputes, "conflict")}`),
        ".",
      ],
    );
    choices.hidden = !state.nBlank;
    for (const each of wanted === undefined ? levels : [])
      each.input.checked = each.maxError === state.maxError;
    drawOffers(offers, state.maxError, state.quality, isWritten());
    drawResult(isWriting, Boolean(offers), state.written, isWritten());
    writing.disabled = isWriting || !offer(state.maxError);
    work.update();
    waiting.update();
  }

  const choices = h(
    "fieldset.card.levels",
    { "aria-label": "The error that you accept" },
    levels.map((each) => each.node),
  );
  const extras = h(
    "div",
    option(chosen, "model", "Also the model, to label new rows"),
    option(chosen, "report", "Also a report, as a web page"),
  );
  const files = h(
    "section.card.stack",
    summary,
    h("label.field", "The new table, saved beside the original", name),
    extras,
    writing,
    result,
  );
  const focus = () =>
    (state.nBlank ? choices.querySelector(":checked") : name).focus({ preventScroll: true });
  return {
    node: h("div.stack", about, advice, h("form.pair", { onsubmit: write }, choices, files)),
    update,
    focus,
  };
}
