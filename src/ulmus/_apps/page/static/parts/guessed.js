// How good the table's own guesses are, by the checks.

import { h } from "./dom.js";
import { percent } from "./format.js";

export const guessCard = ({ name, accuracy, sentence }) =>
  h(
    "section.card.fact",
    h("h3", "Guesses: ", h("bdi", name)),
    h("p.large", accuracy === null ? "Not known yet" : percent(accuracy)),
    h("p.soft", sentence),
  );
