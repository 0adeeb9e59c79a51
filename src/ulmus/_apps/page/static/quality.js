// How good the model is, in words: accuracy for classes, and R² for amounts.

import { h } from "./dom.js";
import { percent } from "./format.js";
import { state } from "./link.js";

export const measure = () => (state.isAmount ? "R²" : "Accuracy");

export const score = (value) =>
  state.isAmount ? value.toFixed(2).replace("-", "−") : percent(value);

export const range = ({ low, high }) => `${score(low)} to ${score(high)}`;

// A few checks give a range so wide that its middle would mislead.
const TELLING_WIDTH = 0.5;
export const isTelling = (quality) =>
  Boolean(quality) && quality.high - quality.low <= TELLING_WIDTH;

export function inBrief(quality) {
  if (!isTelling(quality)) return h("span", "Too few checks to judge");
  return h("span", `${measure()} `, h("b", score(quality.value)), ` (${range(quality)})`);
}
