// The one message at the top of the page.

import { button, fill, h, whenChanged } from "../parts/dom.js";

const MOST_URGENT_FIRST = ["link", "trouble", "refusal", "tab"];
const messages = new Map();
const banner = document.querySelector("#banner");

const draw = whenChanged((kind, [title, detail] = []) => {
  banner.className = kind === "tab" ? "mild" : "";
  if (!kind) return fill(banner);
  const close = ["refusal", "tab"].includes(kind) && button("quiet", () => withdraw(kind), "Close");
  fill(banner, h("div", h("p", h("b", title), " ", detail), close));
});

function show() {
  const kind = MOST_URGENT_FIRST.find((each) => messages.has(each));
  draw(kind, messages.get(kind));
}

export function announce(kind, title, detail) {
  messages.set(kind, [title, detail]);
  show();
}

export function withdraw(kind) {
  messages.delete(kind);
  show();
}
