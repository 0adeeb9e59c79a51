// What stands under the row that is asked about: why the model guesses as it does, or not at all.

import { task } from "../answers/tasks.js";
import { state } from "../frame/link.js";
import { h } from "../parts/dom.js";
import { briefRow, chip, rowName } from "../parts/row.js";

const firstSteps = () => [
  h("h3", "Start by naming this row's class"),
  h(
    "p",
    "Type a name and press Shift+Enter. From then on that class has a key. The model learns from each answer, and the bar below says when you can stop.",
  ),
  h(
    "p.note",
    "For several tags a row, run the command with ",
    h("code", "--task tags"),
    ", and for amounts with ",
    h("code", "--task regression"),
    ".",
  ),
];

const firstTags = () => [
  h("h3", "Start by naming this row's tags"),
  h(
    "p",
    "Type a name and press Shift+Enter, once for each tag. Enter then saves the row. From then on each tag has a key that ticks it. The model learns from each answer, and the bar below says when you can stop.",
  ),
];

const ofCheck = () => [
  h("h3", "Why is there no guess?"),
  h(
    "p",
    "This row is a random check, to measure how good the model is. A guess could sway your answer.",
  ),
  task().hasClasses &&
    h("p.note", "Answer it if you can: a skipped check counts against the model."),
];

function ofGuess({ guesses, similar, ticked }) {
  if (ticked && !ticked.includes(guesses[0][0])) return null;
  const [title, words] = guesses.length
    ? [`Why ${guesses[0][0]}? `, "The most similar rows with that label."]
    : ["Why this guess? ", "The most similar labeled rows."];
  const tile = (row) =>
    h("li.tile", h("div.about", chip(row.label), h("span.soft", rowName(row))), briefRow(row));
  return (
    similar.length > 0 && [h("h3", title, h("span.soft", words)), h("ul.tiles", similar.map(tile))]
  );
}

export function reason(question) {
  if (task().hasClasses && !state.classes.length) return task().hasSeveral ? firstTags() : firstSteps();
  if (question.isCheck) return ofCheck();
  if (question.guesses.length || question.estimate !== null) return ofGuess(question);
  const why =
    state.advice.next === "start"
      ? `The model starts to guess when it has seen two ${task().noun}.`
      : "You need not wait for one.";
  return [h("h3", "No guess yet"), h("p", why)];
}
