// The model's score against the answers given, with its interval as a band.

import { task } from "../answers/tasks.js";
import { svg } from "./dom.js";
import { count } from "./format.js";
import { range } from "./quality.js";

const HEIGHT = 240;
const MARGIN = { left: 44, right: 16, top: 10, bottom: 42 };

function roundStep(least) {
  const unit = 10 ** Math.floor(Math.log10(least));
  return unit * [1, 2, 5, 10].find((times) => unit * times >= least);
}

export function chart(points, width) {
  const { measure, score } = task();
  const last = points.at(-1);
  const most = Math.max(last.nAnswered, 10);
  const x = (n) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * n) / most;
  const y = (value) =>
    MARGIN.top + (HEIGHT - MARGIN.top - MARGIN.bottom) * (1 - Math.max(value, 0));
  const trace = (each, field) =>
    each.map((point) => `${x(point.nAnswered)},${y(point[field])}`).join(" ");
  const step = roundStep(Math.max(most / Math.max(width / 90, 2), 1));
  const counts = Array.from({ length: Math.floor(most / step) + 1 }, (_, k) => k * step);
  const words = `${measure} is ${score(last.value)}, probably ${range(last)}, after ${count(last.nAnswered)} answers`;
  return svg(
    "svg.chart",
    { width, height: HEIGHT, role: "img", "aria-label": words },
    [0, 0.25, 0.5, 0.75, 1].map((value) => [
      svg("line", { x1: x(0), x2: x(most), y1: y(value), y2: y(value) }),
      svg("text", { x: x(0) - 8, y: y(value) + 4, "text-anchor": "end" }, score(value)),
    ]),
    counts.map((n) => svg("text", { x: x(n), y: y(0) + 18, "text-anchor": "middle" }, count(n))),
    svg("text", { x: x(most / 2), y: HEIGHT - 4, "text-anchor": "middle" }, "Answers given"),
    svg("polygon", { points: `${trace(points, "high")} ${trace(points.toReversed(), "low")}` }),
    svg("polyline", { points: trace(points, "value") }),
    svg("circle", { cx: x(last.nAnswered), cy: y(last.value), r: 4 }),
  );
}
