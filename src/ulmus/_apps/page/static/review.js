// The rows that the model puts in one class, to confirm or correct many at once.

import { button, empty, fill, h, heading, key } from "./dom.js";
import { byName, confidence, count, counted } from "./format.js";
import { act, look, state } from "./link.js";
import { tiles } from "./tiles.js";

const ORDERS = { sure: "Surest first", unsure: "Least sure first" };
const DOCK_MARGIN = 28;
const FEWEST_ROWS = 4;
const shown = { name: null, order: "sure" };

export function review(name) {
  shown.name = name;
  location.hash = "review";
}

export function reviewScreen() {
  const about = heading(
    "Review the guesses",
    "Cross out the rows that do not belong, and give them their class. Then confirm the rest.",
  );
  const largest = state.classes.toSorted((one, other) => other.predicted - one.predicted)[0];
  if (!largest?.predicted) {
    const isEarly = state.nBlank > 0;
    const words = isEarly
      ? [
          "There are no guesses yet. ",
          h("a", { href: "#label" }, "Label"),
          " rows of at least two classes first.",
        ]
      : "Every row has a label.";
    return {
      node: h("div.stack", about, empty(words)),
      update() {},
      isOutdated: () => state.classes.some((each) => each.predicted),
    };
  }
  const isClassGone = () => !state.classes.some((each) => each.name === shown.name);
  if (isClassGone()) shown.name = largest.name;

  const actions = h("div.actions.dock");
  const nothing = h("p.empty", { hidden: true }, "The model puts no further row in this class.");
  const grid = tiles({
    caption: (row) => [
      h("span.soft.unless-selected", `${confidence(row.confidence) || "0%"} sure`),
      h("b.if-selected", `Not ${loaded}`),
    ],
    onSelect: drawActions,
    // The others stay in their places: they have been looked at already.
    onLabeled(rows) {
      revision = state.revision;
      const left = grid.rows().filter((row) => !rows.includes(row));
      if (left.length) grid.draw(left);
      else load();
      grid.focus();
    },
  });
  grid.node.classList.add("crossing");
  let revision = null;
  let loaded = null; // the class of the rows on the screen

  async function load({ takesFocus = true } = {}) {
    const wanted = { ...shown };
    revision = state.revision;
    const rows = await look("class", wanted);
    if (!rows || !node.isConnected || wanted.name !== shown.name || wanted.order !== shown.order)
      return;
    loaded = wanted.name;
    scrollTo(0, 0);
    grid.draw(rows);
    // One screenful, so that nobody confirms rows that were out of sight.
    const floor =
      document.querySelector("footer").getBoundingClientRect().top -
      actions.offsetHeight -
      DOCK_MARGIN;
    const nInSight = [...grid.node.children].filter(
      (tile) => tile.getBoundingClientRect().bottom <= floor,
    ).length;
    grid.draw(rows.slice(0, Math.max(nInSight, FEWEST_ROWS)));
    nothing.hidden = rows.length > 0;
    if (takesFocus) grid.focus(0);
  }

  function confirm() {
    const rows = grid.unselected();
    const selected = grid.rows().filter((row) => !rows.includes(row));
    if (!rows.length) return;
    act("label", { rows: rows.map((row) => row.position), label: loaded }).then((isSaved) => {
      if (!isSaved) return;
      revision = state.revision;
      if (!selected.length) return load();
      grid.draw(selected);
      grid.focus(0);
    });
  }

  function drawActions() {
    const n = grid.unselected().length;
    const which = n < grid.rows().length ? `the other ${count(n)}` : counted(n, "row");
    actions.hidden = !grid.rows().length;
    fill(
      actions,
      n > 0 &&
        button(
          "primary",
          confirm,
          h("span", `Confirm ${which} as `, h("b", loaded)),
          key("Ctrl Enter"),
        ),
      grid.labeling(),
    );
  }

  const menu = (label, field, options) =>
    h(
      "label.field",
      label,
      h(
        "select",
        { onchange: (event) => ((shown[field] = event.target.value), load({ takesFocus: false })) },
        options.map(([value, words]) =>
          h("option", { value, selected: value === shown[field] }, words),
        ),
      ),
    );
  const names = state.classes.map((each) => each.name).sort(byName);
  const menus = h(
    "div.actions.menus",
    menu(
      "Class",
      "name",
      names.map((name) => [name, name]),
    ),
    menu("Order", "order", Object.entries(ORDERS)),
  );
  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && confirm();
  const node = h(
    "div.stack",
    { onkeydown },
    h("div.top", about, menus),
    grid.node,
    nothing,
    actions,
  );
  // An undo or another tab has changed the rows. This screen's own changes are noted by then.
  const update = () => setTimeout(() => revision !== state.revision && load());
  return { node, update, isOutdated: isClassGone };
}
