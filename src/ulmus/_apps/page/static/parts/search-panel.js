// How a search stands: the finds against the records read, and what the promise still takes.

import { state } from "../frame/link.js";
import { fill, h, svg, whenChanged } from "./dom.js";
import { count } from "./format.js";

const [WIDTH, HEIGHT] = [320, 130];
const MARGIN = { left: 36, right: 8, top: 8, bottom: 20 };

function curve({ finds, nAnswered, nUnread }) {
  // The axis doubles as the reading goes on, so that the first finds can be told apart.
  const most = Math.min(2 ** Math.ceil(Math.log2(nAnswered / 50 + 1)) * 50, nAnswered + nUnread);
  const x = (n) => MARGIN.left + ((WIDTH - MARGIN.left - MARGIN.right) * n) / (most || 1);
  const y = (n) =>
    MARGIN.top + (HEIGHT - MARGIN.top - MARGIN.bottom) * (1 - n / (finds.length || 1));
  const steps = finds.map((n, index) => `${x(n)},${y(index)} ${x(n)},${y(index + 1)}`);
  const end = [x(nAnswered), y(finds.length)];
  const words = `${count(finds.length)} found after ${count(nAnswered)} answers`;
  return svg(
    "svg.chart",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": words },
    [...new Set([0, finds.length])].map((n) => [
      svg("line", { x1: x(0), x2: x(most), y1: y(n), y2: y(n) }),
      svg("text", { x: x(0) - 6, y: y(n) + 4, "text-anchor": "end" }, count(n)),
    ]),
    svg("text", { x: x(0), y: HEIGHT - 4 }, "Found against read"),
    svg("text", { x: x(most), y: HEIGHT - 4, "text-anchor": "end" }, count(most)),
    svg("polyline", { points: `${x(0)},${y(0)} ${steps.join(" ")} ${end}` }),
    svg("circle", { cx: end[0], cy: end[1], r: 4 }),
  );
}

export function searchPanel({ leadsOn = true } = {}) {
  const node = h("section.card.stack.search");
  const draw = whenChanged(() => {
    const { holds, nFound, nRead, nUnread } = state.search;
    node.classList.toggle("holds", holds);
    fill(
      node,
      h(
        "h3",
        `${count(nFound)} found `,
        h("span.soft", `${count(nRead)} read of ${count(nRead + nUnread)}`),
      ),
      curve(state.search),
      h("p", state.advice.sentence),
      holds && leadsOn && h("a.button.primary", { href: "#found" }, "Go to Finish"),
    );
  });
  return { node, update: () => draw(state.revision, state.advice) };
}
