// The files that a Finish screen writes: their name, which are wanted, and which were written.

import { state } from "../frame/link.js";
import { h } from "./dom.js";

export const nameField = (chosen) =>
  h("input", {
    type: "text",
    value: chosen.name,
    required: true,
    spellcheck: "false",
    oninput: (event) => (chosen.name = event.target.value),
  });

export const option = (chosen, field, words) =>
  h(
    "label.option",
    h("input", {
      type: "checkbox",
      checked: chosen[field],
      onchange: (event) => (chosen[field] = event.target.checked),
    }),
    words,
  );

// Whether the files that were last written are what writing would give now.
export const isWritten = () =>
  state.written?.revision === state.revision && state.written.maxError === state.maxError;

export function writtenFiles() {
  if (!isWritten()) return h("p", "The files that you wrote are out of date. Write them again.");
  const { files, folder } = state.written;
  return [
    h("h3", "Written"),
    h("p.soft", `In ${folder}`),
    h(
      "ul",
      files.map((file) => h("li", h("code", file))),
    ),
  ];
}
