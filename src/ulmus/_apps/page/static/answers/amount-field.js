// Typing an amount. The server reads it, and asks back if it could be two numbers.

import { button, fill, h, key } from "../parts/dom.js";
import { amount } from "../parts/format.js";

export function amountField({ choose }) {
  const save = () => input.value.trim() && choose(input.value);
  function onkeydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    save();
  }
  const input = h("input", {
    type: "text",
    inputmode: "decimal",
    "aria-label": "Amount",
    placeholder: "Type a number",
    autocomplete: "off",
    onkeydown,
  });
  const guess = h("p.soft");
  return {
    node: h("div.picker.amount", input, button("primary", save, "Save", key("Enter")), guess),
    input,
    offer: ({ estimate = null } = {}) =>
      fill(guess, estimate !== null && ["The model guesses ", h("b", amount(estimate)), "."]),
    isTouched: () => input.value !== "",
  };
}
