// What shows while the rows are being prepared.

import { state } from "../frame/link.js";
import { fill, h, whenChanged } from "../parts/dom.js";
import { counted } from "../parts/format.js";

export function workBar(usual = "Working") {
  const words = h("p.soft", { role: "status" });
  const meter = h("progress", { "aria-label": "Progress" });
  const say = whenChanged((doing) => fill(words, `${doing}…`));
  function update() {
    say(state.work?.doing ?? usual);
    if (state.work?.share) meter.value = state.work.share;
    else meter.removeAttribute("value");
  }
  return { node: h("div.work", meter, words), update };
}

export function startingScreen() {
  const work = workBar();
  const node = h(
    "div.starting.stack",
    h("h2", `Getting to know ${counted(state.nRows, "row")}`),
    work.node,
  );
  return { node, update: work.update };
}
