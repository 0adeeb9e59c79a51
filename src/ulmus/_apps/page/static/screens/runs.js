// Runs of questions of one kind. Each leads back to the screen that asked for it.

import { act, look, state } from "../frame/link.js";

export const RUNS = {
  checks: { title: "Random check" },
  rest: { title: "Left blank" },
};
let askedFrom = "finish";

async function start(kind, details) {
  askedFrom = location.hash;
  if (await act(kind, details)) location.hash = "label";
}

export const runChecks = (count, { isAimed = false } = {}) => start("checks", { count, isAimed });

export const runRest = async () => (await look("guesses")) && start("rest");

// Like `act`, for an action that may end the run.
export async function actInRun(action, details) {
  const wasRunning = state.run;
  const isSaved = await act(action, details);
  if (isSaved && wasRunning && !state.run) location.hash = askedFrom;
  return isSaved;
}
