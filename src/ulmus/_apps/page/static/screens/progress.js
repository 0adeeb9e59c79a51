// How far the work has come, and whether to go on.

import { task } from "../answers/tasks.js";
import { look, state } from "../frame/link.js";
import { chart } from "../parts/chart.js";
import { bar, button, fill, h, whenChanged } from "../parts/dom.js";
import { count, counted, percent } from "../parts/format.js";
import { checksMissing, range } from "../parts/quality.js";
import { chip } from "../parts/row.js";
import { runChecks } from "./runs.js";

const MOST_CLASSES = 10;
const N_CHECKS = 20;

const card = (title, figure, ...words) =>
  h("section.card.fact", h("h3", title), h("p.large", figure), h("p.soft", words));

const guessCard = ({ name, accuracy, sentence }) =>
  card(
    ["Guesses: ", h("bdi", name)],
    accuracy === null ? "Not known yet" : percent(accuracy),
    sentence,
  );

function measured({ quality, checksForFigure, nBlank }) {
  const { measure, score, beside } = task();
  if (quality)
    return card(
      measure,
      score(quality.value),
      `Probably ${range(quality)} (a 90% interval). `,
      beside(quality),
    );
  if (!nBlank) return card(measure, "Not needed", "No row is left to the model.");
  const missing = checksForFigure > 0 && `A first figure takes ${checksMissing()}. `;
  return card(
    measure,
    "Not known yet",
    missing,
    "Only the random checks measure it, and they are one question in five.",
  );
}

function facts({ nAnswered, nChecks, nSkipped, nGiven, nRows, nBlank }) {
  const detail = [
    nChecks > 0 && `They include ${counted(nChecks, "random check")}. `,
    nSkipped > 0 && `You skipped ${counted(nSkipped, "row")}. `,
    nGiven > 0 && `The table came with ${counted(nGiven, "label")}.`,
  ];
  return [
    measured(state),
    card("Your answers", count(nAnswered), detail),
    card("Left to the model", counted(nBlank, "row"), `Of ${count(nRows)} in the table.`),
  ];
}

function sizes(classes) {
  const largest = classes
    .toSorted((one, other) => other.labeled - one.labeled)
    .slice(0, MOST_CLASSES);
  const line = (each) =>
    h(
      "li",
      chip(each.name),
      bar(each.labeled / (largest[0].labeled || 1)),
      h("span.soft", count(each.labeled)),
    );
  const all = task().hasSeveral
    ? h("a", { href: "#tags" }, "Each tag's precision and recall")
    : h("a", { href: "#classes" }, "Each class's found and missed rows");
  return [
    h("h3", "Labels so far"),
    h("p.note", `For how common each ${task().one} is, see `, h("a", { href: "#shares" }, "Shares"), "."),
    h("ul.sizes", largest.map(line)),
    all,
  ];
}

export function progressScreen() {
  const verdict = h("section.card.verdict");
  const figures = h("div.facts");
  const plot = h("div.plot");
  const classes = h("section.card.stack");
  const notes = state.notes.map((note) => h("p.advice", note));
  const store = h("p.note", "Your answers are kept in ", h("code", state.store), ".");
  const curve = h(
    "section.card.stack",
    h("h3", `${task().measure} as you went`),
    h("p.note", "The band is the 90% interval."),
    plot,
  );
  let points = [];

  function drawPlot() {
    fill(
      plot,
      points.length > 1
        ? chart(points, plot.clientWidth)
        : h("p.empty", "The curve starts after a few random checks."),
    );
  }
  const resize = whenChanged(() => requestAnimationFrame(drawPlot));
  new ResizeObserver(() => resize(plot.clientWidth)).observe(plot);

  const checks = (kind, n) => button(kind, () => runChecks(n), `Answer ${counted(n, "check")}`);
  const drawVerdict = whenChanged(({ word, sentence, next }, nChecks) =>
    fill(
      verdict,
      h("div.heading", h("h2", word), h("p", sentence)),
      ["label", "finish"].includes(next) && nChecks > 0 && checks("", nChecks),
      next === "check"
        ? checks("primary", nChecks)
        : h(
            "a.button.primary",
            { href: next === "finish" ? "#finish" : "#label" },
            next === "finish" ? "Finish" : "Go on labeling",
          ),
    ),
  );
  const draw = whenChanged(async () => {
    fill(figures, facts(state));
    classes.hidden = !state.classes.length;
    fill(classes, sizes(state.classes));
    points = (await look("history")) ?? points;
    drawPlot();
    const guessed = state.hasGuessColumns && (await look("guessed"));
    if (guessed) fill(figures, facts(state), guessed.map(guessCard));
  });
  function update() {
    drawVerdict(state.advice, state.checksForFigure || Math.min(N_CHECKS, state.nBlank));
    draw(state.revision, state.quality, state.classes);
  }
  return {
    node: h("div.stack", verdict, notes, figures, h("div.pair", curve, classes), store),
    update,
  };
}
