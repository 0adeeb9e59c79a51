// Choosing the error to accept, and writing the results.

import { confirm } from "./dialogs.js";
import { bar, button, empty, fill, h, heading, whenChanged } from "./dom.js";
import { counted, percent } from "./format.js";
import { look, post, state } from "./link.js";
import { isTelling, measure, range } from "./quality.js";
import { runChecks } from "./question.js";
import { workBar } from "./starting.js";

const USUAL_ERROR = 0.05;
// A `maxError` of null fills every row.
const chosen = { maxError: null, name: null, model: true, report: true };
let isErrorPicked = false; // by the user, and not for them

function withoutPromise() {
  const known = isTelling(state.quality)
    ? `${measure()} is probably ${range(state.quality)}.`
    : "Too few checks to say how good they are.";
  return `No promise. ${known}`;
}

function level({ maxError, nFilled, moreChecks, wouldFill }, onchange) {
  const isAll = maxError === null;
  const more =
    wouldFill > nFilled && moreChecks > 0
      ? `With ${counted(moreChecks, "more check")}, about ${counted(wouldFill, "row")}.`
      : !nFilled && "Out of reach for now. More answers may change that.";
  return h(
    "label.level",
    h("input", {
      type: "radio",
      name: "error",
      checked: maxError === chosen.maxError,
      onchange: () => ((isErrorPicked = true), onchange(maxError)),
    }),
    h("b", isAll ? "Fill every row" : `At most ${percent(maxError)} wrong`),
    h("span.filled", nFilled ? counted(nFilled, "row") : "No row yet"),
    bar(nFilled / state.nBlank),
    h("span.note", isAll ? withoutPromise() : more),
  );
}

function outcome({ maxError, nFilled, moreChecks, wouldFill }) {
  const kept = counted(state.nGiven + state.nAnswered, "label");
  const blank = state.nBlank - nFilled;
  return [
    h(
      "p",
      `The table gets your ${kept}`,
      nFilled > 0 && [", and the model fills ", h("b", counted(nFilled, "row"))],
      ". ",
      blank > 0 && `${counted(blank, "row stays", "rows stay")} blank.`,
    ),
    maxError !== null &&
      nFilled > 0 &&
      h(
        "p.soft",
        `With 90% confidence, at most ${percent(maxError)} of the rows that it fills are wrong.`,
      ),
    wouldFill > nFilled &&
      moreChecks > 0 &&
      h(
        "div",
        button("", () => runChecks(moreChecks), `Answer ${counted(moreChecks, "more check")}`),
      ),
  ];
}

function written({ written: files, folder }) {
  return [
    h("h3", "Written"),
    h("p.soft", `In ${folder}`),
    h(
      "ul",
      files.map((file) => h("li", h("code", file))),
    ),
    h("p.soft", "You can stop Ulmus now, with Ctrl-C in its terminal, or go on and write again."),
  ];
}

export function finishScreen() {
  const about = heading(
    "Finish",
    state.isAmount
      ? "The model fills in the other rows, each with a 90% interval."
      : "Choose the error that you accept. The model fills its surest rows, as many as the random checks vouch for.",
  );
  const hasLabels = () => state.nAnswered + state.nGiven > 0;
  if (!hasLabels()) {
    return {
      node: h(
        "div.stack",
        about,
        empty(
          "There is nothing to write yet. ",
          h("a", { href: "#label" }, "Label"),
          " some rows first.",
        ),
      ),
      update() {},
      isOutdated: hasLabels,
    };
  }
  chosen.name ??= state.output;
  const levels = h(
    "fieldset.card.levels",
    { "aria-label": "The error that you accept" },
    h("progress", { "aria-label": "Working" }),
    h("p.soft", "Weighing the checks…"),
  );
  const summary = h("div.stack");
  const result = h("div.result", { role: "status" });
  const writing = h("button.primary", { disabled: true }, "Write the files");
  const work = workBar();
  const extra = (field, words) =>
    h(
      "label.option",
      h("input", {
        type: "checkbox",
        checked: chosen[field],
        onchange: (event) => (chosen[field] = event.target.checked),
      }),
      words,
    );
  const extras = h(
    "div",
    extra("model", "Also the model, to label new rows"),
    extra("report", "Also a report, as a web page"),
  );
  const name = h("input", {
    type: "text",
    value: chosen.name,
    required: true,
    spellcheck: "false",
    oninput: () => (chosen.name = name.value),
  });
  let offers = [];
  let isWriting = false;

  function choose(maxError) {
    chosen.maxError = maxError;
    fill(
      summary,
      outcome(offers.find((each) => each.maxError === maxError) ?? { maxError: null, nFilled: 0 }),
    );
    fill(result);
  }

  async function write(replace = false) {
    isWriting = true;
    fill(result, work.node);
    const reply = await post("write", { ...chosen, replace });
    isWriting = false;
    fill(result, reply?.written && written(reply));
    if (
      reply?.existing &&
      (await confirm(
        "Replace what is there?",
        `This folder already has ${reply.existing.join(", ")}.`,
        "Replace",
      ))
    )
      await write(true);
    result.scrollIntoView({ block: "nearest" });
  }

  const load = whenChanged(async () => {
    const revision = state.revision;
    const fresh = await look("offers");
    if (!fresh || revision !== state.revision) return;
    offers = fresh;
    // The strictest promise from the usual one up that fills something, or else every row.
    const fitting =
      offers.find((each) => each.maxError >= USUAL_ERROR && each.nFilled > 0)?.maxError ?? null;
    choose(
      isErrorPicked && offers.some((each) => each.maxError === chosen.maxError)
        ? chosen.maxError
        : fitting,
    );
    const why = state.nBlank
      ? `The model needs ${state.isAmount ? "a few more answers" : "rows of two classes"} before it can fill in any.`
      : "Every row has a label.";
    fill(levels, offers.length ? offers.map((each) => level(each, choose)) : h("p.soft", why));
    writing.disabled = false;
    (levels.querySelector(":checked") ?? writing).focus({ preventScroll: true });
  });

  function onsubmit(event) {
    event.preventDefault();
    if (!isWriting) write();
  }
  const files = h(
    "section.card.stack",
    summary,
    h("label.field", "The new table, saved beside the original", name),
    extras,
    writing,
    result,
  );
  function update() {
    load(state.revision);
    work.update();
  }
  return { node: h("div.stack", about, h("form.pair", { onsubmit }, levels, files)), update };
}
