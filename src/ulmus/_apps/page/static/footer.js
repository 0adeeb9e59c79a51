// The footer: what was saved last, and how good the model is.

import { fill, h, whenChanged } from "./dom.js";
import { counted } from "./format.js";
import { act, state } from "./link.js";
import { inBrief } from "./quality.js";

const part = (id) => document.getElementById(id);

export const undo = () => state.canUndo && act("undo");

const drawLast = whenChanged((last) =>
  fill(
    part("last"),
    last ? [h("b", last[0]), " ", last[1]] : "Each answer is saved as you give it.",
  ),
);

const drawStanding = whenChanged((nAnswered, quality, verdict) =>
  fill(
    part("standing"),
    h("span.answers", counted(nAnswered, "answer")),
    quality && inBrief(quality),
    h("span.badge", verdict),
  ),
);

export function updateFooter() {
  if (!state.isReady) return;
  document.querySelector("footer").hidden = false;
  part("undo").hidden = !state.canUndo;
  drawLast(state.last);
  drawStanding(state.nAnswered, state.quality, state.advice.word);
}

// A click leaves the focus where the next answer will be typed.
part("undo").onmousedown = (event) => event.preventDefault();
part("undo").onclick = undo;
