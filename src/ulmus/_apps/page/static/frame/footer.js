// The footer: what was saved last, what Undo would take back, and how good the model is.

import { task } from "../answers/tasks.js";
import { fill, h, whenChanged } from "../parts/dom.js";
import { counted } from "../parts/format.js";
import { checksMissing, range } from "../parts/quality.js";
import { act, state } from "./link.js";

const part = (id) => document.getElementById(id);

export const undo = () => state.undo && act("undo");

const drawLast = whenChanged((last, next) => {
  fill(
    part("last"),
    last ? [h("b", last[0]), " ", last[1]] : !next && "Each answer is saved as you give it.",
  );
  const isSaid = last?.[0] === "Saved" && last[1] === next;
  fill(part("undo"), h("span", `Undo ${isSaid ? "that" : next}`));
  part("undo").title = `Undo ${next}`;
  part("undo").hidden = !next;
});

function figure(quality, checksForFigure) {
  const { measure, score } = task();
  if (quality)
    return h("span", `${measure} `, h("b", score(quality.value)), ` (${range(quality)})`);
  return checksForFigure > 0 && h("span", `${measure} needs ${checksMissing()}`);
}

// There is no figure until the rows are encoded.
function encoding({ doing, share }) {
  const bar = h("progress", { "aria-label": doing });
  if (share) bar.value = share;
  return h("span.encoding", share ? `${doing}: ${Math.floor(100 * share)}%` : `${doing}…`, bar);
}

const drawStanding = whenChanged((nAnswered, quality, checksForFigure, advice, work) => {
  const { word, sentence } = advice;
  fill(
    part("standing"),
    h("span.answers", counted(nAnswered, "answer")),
    work ? encoding(work) : figure(quality, checksForFigure),
    h("span.badge", word),
  );
  part("standing").title = sentence;
});

export function updateFooter() {
  if (!state.isReady) return;
  document.querySelector("footer").hidden = false;
  drawLast(state.last, state.undo);
  const work = state.isDrafting && (state.work ?? { doing: "Comparing rows" });
  drawStanding(state.nAnswered, state.quality, state.checksForFigure, state.advice, work);
}

// A click leaves the focus where the next answer will be typed.
part("undo").onmousedown = (event) => event.preventDefault();
part("undo").onclick = undo;
