// Several people: how far they agree, and the rows on which they differ. No guess is shown here.

import { askAbout } from "../answers/ask.js";
import { task } from "../answers/tasks.js";
import { act, look, state } from "../frame/link.js";
import { fill, h, heading, whenChanged } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { chip, worded } from "../parts/row.js";
import { cardsScreen } from "./doubts.js";

const settle = (row, label) =>
  label !== null && act("label", { rows: [row.position], label, chosen: "conflict" });

const DISPUTES = {
  view: "disputes",
  title: "Conflicts to settle",
  words: "Until you settle it, such a row stays blank in the table. Every answer is kept.",
  none: "No answers differ.",
  says: (row) =>
    row.answers.map(([name, label]) => [h("bdi", name), " said ", h("bdi", worded(label)), ". "]),
  choices: (row) => [
    ...[...new Map(row.answers.map(([, own]) => [worded(own), own])).values()].map((label) => [
      () => settle(row, label),
      "Settle as",
      chip(label),
    ]),
    [async () => settle(row, await askAbout(row)), "Another answer…"],
  ],
  isSettled: (row) => row.source !== "conflict",
};

const measure = (value) => (value === null ? "–" : value.toFixed(2).replace("-", "−"));

function table(titles, lines) {
  const line = ([name, ...figures]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      figures.map((figure, k) => h("td.figure", { "data-label": titles[k + 1] }, figure)),
    );
  const head = titles.map((title, k) => h(k ? "th.figure" : "th", title));
  return h("table.classes", h("thead", h("tr", head)), h("tbody", lines.map(line)));
}

function figures({ pairs, classes }) {
  const byPair = pairs.map((own) => [
    own.sources.join(" and "),
    count(own.n_rows),
    count(own.n_agreed),
    measure(own.kappa),
  ]);
  const byClass = classes
    .toSorted((one, other) => (one.alpha ?? 1) - (other.alpha ?? 1))
    .map((own) => [chip(own.name), count(own.n_rows), measure(own.alpha), measure(own.kappa)]);
  return [
    table(["People", "Rows", "Agreed", "Kappa"], byPair),
    byClass.length > 0 && table([task().hasSeveral ? "Tag" : "Class", "Rows", "Alpha", "Kappa"], byClass),
  ].map((own) => own && h("div.card", own));
}

export function peopleScreen() {
  const about = h("section.card");
  const tables = h("div.stack");
  const details = h("details.measures", h("summary", "The figures in detail"), tables);
  const conflicts = cardsScreen(DISPUTES);
  const draw = whenChanged(async () => {
    const own = await look("agreement");
    if (!own) return;
    const how = "Under a name, one question in five is a row that everybody answers. ";
    fill(about, heading("Agreement", how, own.sentences.join(" ")));
    details.hidden = !own.pairs.length;
    fill(tables, figures(own));
  });
  function update() {
    draw(state.revision);
    conflicts.update();
  }
  return { node: h("div.stack", about, details, conflicts.node), update };
}
