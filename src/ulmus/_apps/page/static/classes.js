// The classes and their sizes, to rename and merge.

import { askLabel, askName, confirm } from "./dialogs.js";
import { bar, empty, fill, h, heading, whenChanged } from "./dom.js";
import { byName, count } from "./format.js";
import { act, state } from "./link.js";
import { isSameName } from "./matching.js";
import { review } from "./review.js";
import { chip } from "./row.js";

async function rename(name, wanted) {
  if (wanted === null || wanted === name) return;
  const others = state.classes.map((each) => each.name).filter((each) => each !== name);
  const other =
    others.find((each) => each === wanted) ?? others.find((each) => isSameName(each, wanted));
  const words = `Every row labeled “${name}” becomes “${other}”. You can undo this.`;
  if (!other || (await confirm("Merge two classes?", words, "Merge")))
    await act("rename", { old: name, new: other ?? wanted });
}

function line({ name, labeled, predicted }, largest) {
  const action = (words, onclick) =>
    h("button.quiet", { type: "button", "aria-label": `${words} ${name}`, onclick }, words);
  return h(
    "tr",
    h("th", { scope: "row" }, chip(name)),
    h("td.figure", count(labeled)),
    h("td.figure", count(predicted)),
    h("td.size", bar((labeled + predicted) / largest)),
    h(
      "td",
      h(
        "div.actions",
        action("Review", () => review(name)),
        action("Rename", async () => rename(name, await askName(`Rename “${name}”`, name))),
        action("Merge", async () =>
          rename(name, await askLabel(`Merge “${name}” into`, { without: name })),
        ),
      ),
    ),
  );
}

export function classesScreen() {
  const body = h("div");
  const draw = whenChanged((classes) => {
    if (!classes.length)
      return fill(
        body,
        empty(
          "No class yet. You make one by typing its name in ",
          h("a", { href: "#label" }, "Label"),
          ".",
        ),
      );
    const focused = [...body.querySelectorAll("button")].indexOf(document.activeElement);
    const largest = Math.max(1, ...classes.map((each) => each.labeled + each.predicted));
    const head = h(
      "tr",
      h("th", "Class"),
      h("th.figure", "Labeled"),
      h("th.figure", "Guessed"),
      h("th.size", h("span.unseen", "Size")),
      h("th", h("span.unseen", "Actions")),
    );
    const lines = classes
      .toSorted((one, other) => byName(one.name, other.name))
      .map((each) => line(each, largest));
    fill(body, h("div.card", h("table.classes", h("thead", head), h("tbody", lines))));
    const buttons = body.querySelectorAll("button");
    buttons[Math.min(focused, buttons.length - 1)]?.focus();
  });
  const about = heading(
    "Classes",
    "Rename a class, or merge two that turned out to be one. Your table itself is never changed.",
  );
  return { node: h("div.stack", about, body), update: () => draw(state.classes) };
}
