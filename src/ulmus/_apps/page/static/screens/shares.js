// Each class's share of all rows, or the mean amount, with its interval.

import { look, post, state } from "../frame/link.js";
import { button, fill, h, heading, menu, whenChanged } from "../parts/dom.js";
import { count, counted } from "../parts/format.js";
import { chip } from "../parts/row.js";
import { runChecks } from "./runs.js";

const split = { by: "", weight: "" };

function line(label, { places: [at, low, high], figure, range }) {
  const span = h("span.span", { "--at": at, "--low": low, "--high": high, "aria-hidden": "true" });
  return h("li", label, span, h("b", figure), h("span.soft", range));
}

function drawing({ groups, isSplit, areAmounts, nHidden }) {
  const group = ({ name, lines }) =>
    isSplit
      ? [
          !areAmounts && h("li.group", h("h3", chip(name))),
          lines.map((own) => line(h("bdi", own.name), own)),
        ]
      : line(areAmounts ? h("bdi", lines[0].name) : chip(name), lines[0]);
  const rest = nHidden > 0 && h("p.note", `The saved table also has the other ${count(nHidden)}.`);
  return h("section.card.stack", h("ul.spans", groups.map(group)), rest);
}

function offered({ offers = [], nFirstChecks }) {
  const checks = (kind, n, words) =>
    button(kind, () => runChecks(n), `Answer ${counted(n, "check")}${words}`);
  const buttons = nFirstChecks
    ? [checks("primary", nFirstChecks, "")]
    : offers.map(([margin, n]) => checks("", n, ` for about ${margin}`));
  return buttons.length > 0 && h("div.actions", buttons);
}

function shown(own) {
  const list = (sentences) => sentences.map((sentence) => h("p", sentence));
  return [
    h("section.card.stack", list([own.basis, ...(own.cautions ?? [])]), offered(own)),
    own.isSplit &&
      h("section.card.differences", h("h3", "Do the segments differ?"), list(own.comparisons)),
    own.groups && drawing(own),
  ];
}

export function sharesScreen() {
  const body = h("div.stack");
  const saved = h("p.note.saved", { role: "status" });
  const save = button("", () => post("write", { shares: split }), "Save as a table");
  const choose = (field) => (name) => ((split[field] = name), update());
  const menus = { by: menu("Split by", choose("by")), weight: menu("Weights", choose("weight")) };
  let nLoads = 0;
  let drawn = null;

  function offer(field, names = []) {
    menus[field].node.hidden = !names.length;
    const options = ["", ...names].map((name) => [name, name || "None"]);
    menus[field].offer(options, split[field]);
  }

  const load = whenChanged(async () => {
    const mine = ++nLoads;
    save.disabled = true;
    // While a colleague answers, the last figures stay until the next are ready.
    if (drawn !== JSON.stringify(split)) fill(body, h("progress", { "aria-label": "Counting" }));
    const own = await look("shares", split);
    if (mine !== nLoads) return;
    fill(body, own && shown(own));
    drawn = own && JSON.stringify(split);
    if (!own?.groups) return;
    offer("by", own.segments);
    offer("weight", own.weights);
    save.disabled = false;
  });

  function update() {
    load(state.revision, split);
    const { file, revision, by, weight } = state.savedShares ?? {};
    const isSaved = revision === state.revision && by === split.by && weight === split.weight;
    fill(saved, isSaved && ["Saved as ", h("code", file), "."]);
  }
  offer("by");
  offer("weight");
  const about = heading("Shares", "Of all rows: the model's count, corrected by the random checks.");
  const top = h("div.top", about, h("div.actions.menus", menus.by.node, menus.weight.node, save));
  return { node: h("div.stack", top, saved, body), update };
}
