// Groups of similar rows that no class explains, to accept, rename, merge and split into classes.

import { isSameName } from "../answers/matching.js";
import { act, look, state } from "../frame/link.js";
import { askChoice, confirm } from "../parts/dialogs.js";
import { button, empty, fill, h, heading, menu, whenChanged } from "../parts/dom.js";
import { count, counted, percent } from "../parts/format.js";
import { briefRow, chip } from "../parts/row.js";

const COUNTS = [3, 5, 8, 12, 20, 30, 50];
const typed = new Map(); // by theme: the name that the person gave it
const unticked = new Set(); // positions
let wanted = "";
let seenAt = null; // the revision at which the screen was last shown

const nameOf = (theme) => (typed.get(theme.id) ?? theme.name).trim();
const savedAs = (theme) => theme.examples.find((row) => row.label !== null)?.label;
const ticked = (theme) =>
  theme.examples.filter((row) => row.label === null && !unticked.has(row.position));
const isSaved = (theme) => savedAs(theme) !== undefined && !ticked(theme).length;
const isOpen = (theme) => !isSaved(theme);

// Themes of one name are one class, however it is capitalized.
function accept(themes) {
  const names = state.classes.map((each) => each.name);
  const groups = themes.map((theme) => {
    const label = names.find((name) => isSameName(name, nameOf(theme))) ?? nameOf(theme);
    names.push(label);
    return { label, rows: ticked(theme).map((row) => row.position) };
  });
  return act("themes", { groups });
}

function example(row) {
  if (row.label !== null) return h("li", briefRow(row));
  const onchange = ({ target }) => unticked[target.checked ? "delete" : "add"](row.position);
  const box = h("input", { type: "checkbox", checked: !unticked.has(row.position), onchange });
  return h("li", h("label", box, briefRow(row)));
}

export function themesScreen() {
  history.replaceState(null, "", "#themes"); // the page may have opened here, and is to stay
  const body = h("div.themes");
  const next = h("div.actions");
  const known = h("datalist", { id: "known-classes" });
  let themes = [];
  let nLoads = 0;

  async function load(query = {}) {
    const mine = ++nLoads;
    if (!themes.length || query.how === "anew")
      fill(body, h("progress", { "aria-label": "Grouping the rows" }));
    const before = new Set(themes.map((theme) => theme.id));
    const found = await look("themes", { n: wanted, ...query });
    if (mine !== nLoads) return;
    themes = found ?? themes;
    const made = themes.find((theme) => !before.has(theme.id));
    if (query.name && made) typed.set(made.id, query.name);
    draw(query.ids && made);
  }

  async function merge(theme) {
    const others = themes.filter((each) => each !== theme && isOpen(each));
    const choices = others.map((each) => [nameOf(each), each]);
    const other = await askChoice(`Merge “${nameOf(theme)}” with`, "Their rows become one theme.", choices);
    const name = typed.get(other?.id) ?? nameOf(theme);
    if (other) await load({ how: "merge", ids: `${theme.id} ${other.id}`, name });
  }

  async function acceptAll() {
    const open = themes.filter((theme) => isOpen(theme) && ticked(theme).length);
    const n = open.flatMap(ticked).length;
    const words = `Their ${counted(n, "ticked example")} become your answers. You can undo this.`;
    if (await confirm(`Accept ${counted(open.length, "theme")}?`, words, "Accept")) accept(open);
  }

  function card(theme) {
    const share = percent(theme.size / state.nRows);
    const size = h("p.soft", `${counted(theme.size, "row")} · ${share}`);
    const examples = h("ul", theme.examples.map(example));
    if (isSaved(theme)) {
      const saved = theme.examples.filter((row) => row.label === savedAs(theme)).map(example);
      const title = h("h3", "Accepted as ", chip(savedAs(theme)));
      return h("section.card.theme", title, size, h("ul", saved));
    }
    const name = h("input", {
      type: "text",
      dir: "auto",
      value: nameOf(theme),
      list: known.id,
      maxlength: 200,
      required: true,
      "aria-label": "Name of the class",
      oninput: () => typed.set(theme.id, name.value),
    });
    const onsubmit = (event) => (event.preventDefault(), accept([theme]));
    const actions = h(
      "div.actions",
      h("button.primary", "Accept"),
      theme.size > 1 && button("", () => load({ how: "split", ids: theme.id }), "Split"),
      themes.filter(isOpen).length > 1 && button("", () => merge(theme), "Merge…"),
    );
    return h("form.card.theme", { onsubmit, "data-id": theme.id }, name, size, examples, actions);
  }

  // After a theme is accepted, the focus goes on to the next.
  function draw(focused) {
    const at = [...body.children].indexOf(document.activeElement.closest(".theme"));
    const none = "The classes explain all groups of rows that Ulmus can tell.";
    fill(body, themes.length ? themes.map(card) : empty(none));
    const from = focused ? themes.indexOf(focused) : at;
    const form = from >= 0 && [...body.children].slice(from).find((own) => own.matches("form"));
    if (form) form.querySelector("input").select();
    fill(
      known,
      state.classes.map((each) => h("option", { value: each.name })),
    );
    const nOpen = themes.filter(isOpen).length;
    fill(
      next,
      nOpen > 1 && button("", acceptAll, `Accept all ${count(nOpen)}`),
      state.classes.length > 0 && h("a.button.primary", { href: "#label" }, "Go on to label"),
    );
  }

  const anew = () => load({ how: "anew" });
  const number = menu("How many", (n) => ((wanted = n), anew()));
  number.offer([["", "As the rows suggest"], ...COUNTS.map((n) => [n, `${n}`])], wanted);
  const about = heading(
    "Themes",
    "Groups of similar rows that no class explains. To make one a class, name it, untick the examples that do not belong, and accept it. Or go straight to ",
    h("a", { href: "#label" }, "Label"),
    ".",
  );
  const menus = h("div.actions.menus", number.node, button("", anew, "Look again"), next);
  const top = h("div.top", about, menus);
  // On coming back after other answers, the groups are found anew.
  const follow = whenChanged(() => {
    const isBack = !nLoads && seenAt !== null && seenAt !== state.revision;
    seenAt = state.revision;
    load(isBack ? { how: "anew" } : {});
  });
  return { node: h("div.stack", top, body, known), update: () => follow(state.revision) };
}
