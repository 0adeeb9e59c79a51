// Small windows over the page. Each gives the focus back when it closes.

import { button, h, newId } from "./dom.js";

export function openDialog(title, body, closing = "Cancel") {
  const id = newId();
  const actions = h(
    "div.actions",
    button("quiet", () => dialog.close(), closing),
  );
  const dialog = h("dialog", { "aria-labelledby": id }, h("h2", { id }, title), body, actions);
  document.body.append(dialog);
  dialog.showModal();
  dialog.scrollTop = 0; // the focus may be on a button at its end
  const closed = new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.remove())),
  );
  return { dialog, actions, closed };
}

// `fields` are {label, value, ...attributes}. Resolves to their texts, or to null.
export async function askTexts(title, fields, doing) {
  const inputs = fields.map(({ label, ...own }) =>
    h("input", { type: "text", dir: "auto", ...own }),
  );
  const labeled = fields.map(({ label }, index) => h("label.field", label, inputs[index]));
  const form = h("form.stack", { id: newId(), method: "dialog" }, labeled);
  const { dialog, actions, closed } = openDialog(title, form);
  actions.append(h("button.primary", { form: form.id, value: "yes" }, doing));
  inputs[0].select();
  await closed;
  return dialog.returnValue === "yes" ? inputs.map((input) => input.value.trim()) : null;
}

// `choices` are [words, value]. Resolves to the value, or to null. The focus starts on Cancel, so an
// Enter from habit chooses nothing.
export async function askChoice(title, words, choices) {
  const { dialog, actions, closed } = openDialog(title, h("p", words));
  const kind = choices.length > 1 ? "" : "primary";
  actions.append(...choices.map(([says], index) => button(kind, () => dialog.close(index), says)));
  actions.classList.toggle("several", choices.length > 1);
  actions.addEventListener("keydown", ({ key, target }) => {
    if (/^Arrow(Right|Down)/.test(key)) (target.nextSibling ?? actions.firstChild).focus();
    if (/^Arrow(Left|Up)/.test(key)) (target.previousSibling ?? actions.lastChild).focus();
  });
  await closed;
  return choices[dialog.returnValue]?.[1] ?? null;
}

export const confirm = (title, words, doing) => askChoice(title, words, [[doing, true]]);
