// Small windows over the page. Each gives the focus back when it closes.

import { button, h, newId } from "./dom.js";
import { picker } from "./picker.js";

function open(title, body, closing = "Cancel") {
  const id = newId();
  const close = button("quiet", () => dialog.close(), closing);
  const dialog = h(
    "dialog",
    { "aria-labelledby": id },
    h("h2", { id }, title),
    body,
    h("div.actions", close),
  );
  document.body.append(dialog);
  dialog.showModal();
  const closed = new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.remove())),
  );
  return { dialog, closed };
}

// Resolves to the label, or to null.
export async function askLabel(title, { above = null, without = null } = {}) {
  let chosen = null;
  const choice = picker((label) => {
    chosen = label;
    dialog.close();
  }, without);
  const { dialog, closed } = open(title, [above, choice.node]);
  choice.offer();
  choice.input.focus();
  await closed;
  return chosen;
}

export async function askName(title, name) {
  const input = h("input", {
    type: "text",
    "aria-label": "New name",
    value: name,
    maxlength: 200,
    required: true,
  });
  const form = h("form.picker", { id: newId(), method: "dialog" }, input);
  const { dialog, closed } = open(title, form);
  dialog
    .querySelector(".actions")
    .append(h("button.primary", { form: form.id, value: "yes" }, "Rename"));
  input.select();
  await closed;
  return (dialog.returnValue === "yes" && input.value.trim()) || null;
}

export async function confirm(title, words, doing) {
  const { dialog, closed } = open(title, h("p", words));
  dialog.querySelector(".actions").append(button("primary", () => dialog.close("yes"), doing));
  await closed;
  return dialog.returnValue === "yes";
}

const KEYS = {
  "One row at a time": [
    [["1", "…", "9"], "Answer with that class"],
    [["Enter"], "Answer with the highlighted class"],
    [
      ["a", "…", "z"],
      "Find a class, or name a new one. If it starts with a digit, type a space first",
    ],
    [["↑", "↓"], "Highlight another class"],
    [["PgUp", "PgDn"], "Scroll a long row"],
    [["→"], "Skip this row"],
    [["←"], "Undo"],
  ],
  "Review and search": [
    [["←", "↑", "↓", "→"], "Move between rows"],
    [["Space"], "Select a row, or cross it out in Review"],
    [["Enter"], "Label the selected rows, or this one"],
    [["Ctrl", "A"], "Select all"],
    [["Ctrl", "Enter"], "Confirm the guesses in Review"],
  ],
  Anywhere: [
    [["Esc"], "Go to the screens, then ← → and Enter"],
    [["/"], "Search"],
    [["Ctrl", "Z"], "Undo"],
  ],
};

export function showKeys() {
  const line = ([keys, does]) =>
    h(
      "div",
      h(
        "dt",
        keys.map((name) => (name === "…" ? name : h("kbd", name))),
      ),
      h("dd", does),
    );
  open(
    "Keys",
    Object.entries(KEYS).map(([where, lines]) => [h("h3", where), h("dl.keys", lines.map(line))]),
    "Close",
  );
}
