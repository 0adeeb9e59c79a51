// All rows: filtered by words, class, source and person, and labeled many at once. A list stays as it
// came, so a row that was just labeled keeps its place.

import { askAbout, askLabel } from "../answers/ask.js";
import { task } from "../answers/tasks.js";
import { act, look, state } from "../frame/link.js";
import { button, fill, h, key, menu, whenChanged } from "../parts/dom.js";
import { byName, count, counted } from "../parts/format.js";
import { standing } from "../parts/row.js";
import { restand, tiles } from "../parts/tiles.js";

const PAUSE_MS = 200;
const AT_ONCE = 48;
const SOURCES = [
  [null, "Any"],
  ["given", "Given in the table"],
  ["answered", "Answered"],
  ["skipped", "Skipped"],
  ["predicted", "Predicted"],
  ["blank", "Left blank"],
];
const ANY = { words: "", name: null, source: null, person: null };
let filter = { ...ANY };
let advice = null;

export function showRows(wanted, words = null) {
  [filter, advice] = [{ ...ANY, ...wanted }, words];
  location.hash = "rows";
}

export function rowsScreen() {
  const input = h("input", {
    type: "search",
    "aria-label": "Words or a row number",
    placeholder: "Words, or a row number",
    value: filter.words,
    oninput,
    onkeydown,
  });
  const narrow = (field) => (value) => ((filter[field] = value), load());
  const classes = menu(task().hasSeveral ? "Tag" : "Class", narrow("name"));
  const sources = menu("Source", narrow("source"));
  const people = menu("Person", narrow("person"));
  sources.offer(SOURCES, filter.source);
  people.node.hidden = true;
  const found = h("p.soft", { role: "status" });
  const tools = h("div.actions");
  const more = h("div.actions.centered");
  const dock = h("div.actions.dock", { hidden: true });
  const grid = tiles({ caption: standing, onSelect: drawActions, onEnter: label });
  let list = { positions: [], count: 0 };
  let rows = [];
  let timer;
  let turn = 0;

  const asked = () => Object.fromEntries(Object.entries(filter).filter(([, own]) => own !== null));
  const isTouched = () =>
    grid.selected().length > 0 || rows.length > AT_ONCE || document.querySelector("dialog");

  async function load({ hasWaited = false } = {}) {
    clearTimeout(timer);
    const own = ++turn;
    const fresh = await look("rows", asked());
    const first = fresh && own === turn && (await cards(fresh.positions.slice(0, AT_ONCE)));
    if (!first || own !== turn) return;
    [list, rows] = [fresh, first];
    draw(new Set(), 0);
    const names = list.people.map((name) => [name ?? "", name ?? "No name"]);
    people.offer([[null, "Anyone"], ...names], filter.person);
    people.node.hidden = !list.people.some(Boolean) && filter.person === null;
    const isWaiting = list.isBehind && !hasWaited;
    say(isWaiting && " The model is going through all rows, and this may change…");
    if (isWaiting) catchUp(own, state.revision);
  }

  async function catchUp(own, revision) {
    if (!(await look("guesses")) || own !== turn || !node.isConnected) return;
    if (!isTouched() && revision === state.revision) load({ hasWaited: true });
    else say([" ", button("quiet", () => load(), "Show the newest guesses")]);
  }

  const cards = (positions) => look("cards", { rows: positions.join(" "), words: filter.words });

  const say = (also) =>
    fill(found, list.count ? `${counted(list.count, "row")}.` : "No row matches.", also);

  function draw(selection, from) {
    grid.draw(rows, { selection, from, words: filter.words.split(/\s+/).filter(Boolean) });
    const nLeft = list.positions.length - rows.length;
    const isCut = list.count > list.positions.length;
    fill(
      more,
      nLeft > 0
        ? button("", showMore, `Show ${count(Math.min(nLeft, AT_ONCE))} more`)
        : isCut && h("p.soft", "Narrow the list to see the others."),
    );
  }

  async function showMore() {
    const [own, from] = [turn, rows.length];
    const next = await cards(list.positions.slice(from, from + AT_ONCE));
    if (!next || own !== turn || from !== rows.length) return;
    rows = [...rows, ...next];
    draw(new Set(grid.selected().map((row) => row.position)), from);
    grid.focus();
  }

  async function label(chosen) {
    const nUnseen = chosen.filter((row) => !rows.includes(row)).length;
    const adds = state.task === "tags" && chosen.length > 1;
    const unseen = nUnseen > 0 && `${count(nUnseen)} of them are not on the screen. `;
    const effect = adds
      ? "A labeled row gets these tags beside its own. Any other gets only these, as your answer."
      : "Each becomes your answer, in place of any label that it has.";
    const above = (unseen || adds) && h("p", unseen, effect, " You can undo this.");
    const answer = await (chosen.length === 1
      ? askAbout(chosen[0])
      : askLabel(`Label ${counted(chosen.length, "row")}`, { above }));
    const positions = chosen.map((row) => row.position);
    const details = { rows: positions, label: answer, chosen: "list", adds };
    const isSaved = answer !== null && (await act("label", details));
    if (isSaved) grid.select(rows, false);
    grid.focus();
    return isSaved;
  }

  // The list, with the rows that are not shown. That of a long table is labeled in parts.
  function listButton() {
    const from = list.nLabeled ?? 0;
    const part = list.positions.slice(from, from + list.mostLabeled);
    const isNarrowed = filter.words.trim() || Object.keys(asked()).length > 1;
    if (!isNarrowed || !part.length || list.count <= rows.length) return null;
    async function labelPart() {
      if (await label(part.map((position, index) => rows[from + index] ?? { position })))
        list.nLabeled = from + part.length;
      drawActions();
    }
    const which = from ? "the next" : part.length < list.count ? "the first" : "all";
    return button("quiet", labelPart, `Label ${which} ${count(part.length)} as…`);
  }

  function drawActions() {
    const selected = grid.selected();
    const hadFocus = tools.contains(document.activeElement);
    fill(
      tools,
      rows.length > 0 &&
        button(
          "quiet",
          grid.toggleAll,
          grid.unselected().length ? "Select all shown" : "Select none",
        ),
      listButton(),
    );
    if (hadFocus) grid.focus();
    dock.hidden = !selected.length;
    fill(
      dock,
      button(
        "primary",
        () => label(selected),
        `Label ${counted(selected.length, "row")} as…`,
        key("Enter"),
      ),
    );
  }

  function oninput() {
    filter.words = input.value;
    clearTimeout(timer);
    timer = setTimeout(load, PAUSE_MS);
  }

  function onkeydown(event) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    load().then(() => grid.focus(0));
  }

  const menus = h(
    "div.filters",
    h("label.field", "Search", input),
    task().hasClasses && classes.node,
    sources.node,
    people.node,
  );
  const node = h(
    "div.stack",
    h("h2.unseen", "Rows"),
    advice && h("p.advice", advice),
    menus,
    h("div.top", found, tools),
    grid.node,
    more,
    dock,
  );
  advice = null;
  const follow = whenChanged(async () =>
    rows.length ? (await restand(rows)) && grid.refresh() : load(),
  );
  function update() {
    const names = state.classes.map((each) => each.name).sort(byName);
    if (!names.includes(filter.name)) filter.name = null;
    classes.offer([[null, "Any"], ...names.map((name) => [name, name])], filter.name);
    follow(state.revision);
  }
  return { node, update, focus: () => (input.focus(), input.select()) };
}
