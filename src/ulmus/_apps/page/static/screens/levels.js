// The errors to choose from on Finish, and what each comes to. A `maxError` of null fills every row.

import { state } from "../frame/link.js";
import { bar, button, fill, h } from "../parts/dom.js";
import { isWritten } from "../parts/files.js";
import { amount, count, counted } from "../parts/format.js";
import { verdict } from "../parts/quality.js";
import { runChecks, runRest } from "./runs.js";

export const isPromising = (offer) => offer.moreChecks > 0;

function outlook(offer) {
  const { maxError, nFilled, moreChecks, wouldFill, isTaught } = offer;
  if (maxError === null) return `No promise. ${verdict(state)}`;
  if (isPromising(offer)) {
    const [low, high] = wouldFill;
    return `With ${counted(moreChecks, "more check")}, likely ${low < high ? `${count(low)} to ` : ""}${counted(high, "row")}.`;
  }
  if (nFilled) return "";
  return `Out of reach for now. ${isTaught ? "More answers may change that." : "It needs answers that are no checks."}`;
}

// `show` gives it the offer, or null while that is being worked out.
export function level(maxError, onchange) {
  const input = h("input", { type: "radio", name: "error", onchange: () => onchange(maxError) });
  const [filled, share, note] = [h("span.filled"), bar(0), h("span.note")];
  const title =
    maxError === null
      ? "Fill every row"
      : `At most ${Number((100 * maxError).toPrecision(6))}% wrong`;
  function show(offer) {
    fill(filled, !offer ? "…" : offer.nFilled ? counted(offer.nFilled, "row") : "No row yet");
    share.style.setProperty("--share", offer ? offer.nFilled / state.nBlank : 0);
    fill(note, offer && outlook(offer));
  }
  return {
    node: h("label.level", input, h("b", title), filled, share, note),
    maxError,
    input,
    show,
  };
}

export function outcome(offer) {
  const { nFilled, terms, atRisk, width } = offer;
  const nBlank = state.nBlank - nFilled;
  return [
    h(
      "p",
      `The table gets your ${counted(state.nGiven + state.nAnswered, "label")}`,
      nFilled > 0 && [", and the model fills ", h("b", counted(nFilled, "row"))],
      ". ",
      nBlank > 0 && `${counted(nBlank, "row stays", "rows stay")} blank.`,
    ),
    nFilled > 0 && terms && h(atRisk.length ? "p.caution" : "p.soft", terms),
    width ? h("p.soft", "A typical row's range is ", h("b", amount(width)), " wide.") : null,
    isPromising(offer) &&
      h(
        "div",
        button(
          "onward",
          () => runChecks(offer.moreChecks, { isAimed: true }),
          `Answer ${counted(offer.moreChecks, "more check")}`,
        ),
      ),
    nFilled > 0 && nBlank > 0 && !isWritten() && h("div", restButton("", nBlank)),
  ];
}

export const restButton = (kind, n) => button(kind, runRest, `Answer ${counted(n, "blank row")}`);
