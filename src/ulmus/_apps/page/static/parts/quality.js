// How good the model is, in words.

import { task } from "../answers/tasks.js";
import { state } from "../frame/link.js";
import { counted } from "./format.js";

export const range = ({ low, high }) => `${task().score(low)} to ${task().score(high)}`;

export const checksMissing = () =>
  counted(state.checksForFigure, state.nChecks ? "more check" : "check");

export function verdict({ quality, checksForFigure }) {
  if (quality) return `${task().measure} is probably ${range(quality)}.`;
  return checksForFigure ? `A first figure for how good it is takes ${checksMissing()}.` : "";
}
