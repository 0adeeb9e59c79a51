// One row at a time. A question stays as it was first shown, so no key changes under the hand.

import { button, empty, fill, h, key, whenChanged } from "./dom.js";
import { undo } from "./footer.js";
import { amount, count } from "./format.js";
import { act, state } from "./link.js";
import { picker } from "./picker.js";
import { briefRow, chip, rowName, wholeRow } from "./row.js";

function reason({ isCheck, guesses, similar }) {
  if (isCheck && (state.isAmount || state.classes.length)) {
    return [
      h("h3", "Why is there no guess?"),
      h(
        "p",
        "This row was drawn at random, to measure how good the model is. A guess could sway your answer.",
      ),
      !state.isAmount &&
        h("p.note", "Answer it if you can: a skipped check counts against the model."),
      state.checksLeft > 0 &&
        h(
          "div",
          button("", () => act("checks", { count: 0 }), "Back to mixed questions"),
        ),
    ];
  }
  if (similar.length) {
    const title = guesses.length ? `Why ${guesses[0][0]}? ` : "Why this guess? ";
    const tile = (row) =>
      h("li.tile", h("div.about", chip(row.label), h("span.soft", rowName(row))), briefRow(row));
    return [
      h(
        "h3",
        title,
        h(
          "span.soft",
          guesses.length
            ? "The most similar rows with that label."
            : "The most similar labeled rows.",
        ),
      ),
      h("ul.tiles", similar.map(tile)),
    ];
  }
  if (state.advice.next !== "start")
    return [
      h("h3", "No guess yet"),
      h("p", "The model is still learning. You need not wait for it."),
    ];
  if (state.isAmount || state.classes.length)
    return [
      h("h3", "No guess yet"),
      h(
        "p",
        `The model starts to guess when it has seen two ${state.isAmount ? "amounts" : "classes"}.`,
      ),
    ];
  return [
    h("h3", "Start by naming this row's class"),
    h(
      "p",
      "Type a name and press Enter. From then on that class has a key. The model learns from each answer, and the bar below says when you can stop.",
    ),
    h(
      "p.note",
      "To fill in amounts and not classes, run the command with ",
      h("code", "--task regression"),
      ".",
    ),
  ];
}

const legend = (row) =>
  row.values.some((field) => "place" in field) &&
  h("p.note", "A dot shows how high a number is within its column.");

const badge = () =>
  state.checksLeft ? `Random check · ${count(state.checksLeft)} to go` : "Random check";

let checksAskedFrom = "finish";

export async function runChecks(n) {
  checksAskedFrom = location.hash;
  if (await act("checks", { count: n })) location.hash = "label";
}

export function questionScreen() {
  const choice = picker(answer);
  const asked = h("section.card.asked", { "aria-label": "The row", "aria-live": "polite" });
  const why = h("section.reason");
  const hint = h("p.soft");
  const accepts = h("span.note");
  const skipping = button("quiet", skip, "Skip", key("→"));
  const title = h(
    "h2",
    state.isAmount ? "What is its " : "Which ",
    h("b", state.target),
    state.isAmount ? "?" : " is this?",
  );
  const question = h(
    "div.question",
    asked,
    h("section.card.answer", title, hint, choice.node, h("div.actions", accepts, skipping)),
    why,
  );
  const done = empty(
    "No row is left to ask about. ",
    h("a", { href: "#finish" }, "Go to Finish"),
    " to write the table.",
  );
  const focus = () =>
    (state.question ? choice.input : done.querySelector("a")).focus({ preventScroll: true });

  // A run of checks leads back to the screen that asked for it.
  async function move(action, details) {
    const wasLast = state.checksLeft === 1;
    const isSaved = await act(action, { row: state.question.row.position, ...details });
    if (isSaved && wasLast) location.hash = checksAskedFrom;
    return isSaved;
  }

  async function answer(label) {
    // Emptied first, so that the letters of the next answer are not lost.
    const typed = choice.input.value;
    choice.input.value = "";
    const { row } = state.question;
    if (!(await move("answer", { label }))) {
      if (row.position === state.question?.row.position) choice.input.value ||= typed;
      choice.offer(state.question?.guesses);
    }
    focus();
  }

  async function skip() {
    choice.input.value = "";
    await move("skip");
    focus();
  }

  choice.input.addEventListener("keydown", (event) => {
    const step = { ArrowRight: skip, ArrowLeft: undo }[event.key];
    if (step && !choice.input.value && !event.repeat && !event.altKey && !event.metaKey) step();
  });
  // A stray click on the page must not switch the keys off.
  const onclick = (event) =>
    event.target.closest("summary, a") || !getSelection().isCollapsed || focus();

  const isSameRow = (now) => question.dataset.row === String(now?.row.number);
  const draw = whenChanged((now) => {
    question.hidden = !now;
    if (!now) return;
    question.classList.toggle("is-check", now.isCheck);
    const isNewRow = !isSameRow(now);
    question.dataset.row = now.row.number;
    fill(
      asked,
      h("div.about", h("h2", rowName(now.row)), now.isCheck && h("span.badge", badge())),
      wholeRow(now.row),
      legend(now.row),
    );
    fill(why, reason(now));
    fill(hint, "The model guesses ", h("b", amount(now.estimate ?? 0)), ".");
    hint.hidden = now.estimate === null;
    fill(accepts, now.guesses.length > 0 && [key("Enter"), "picks the marked one"]);
    choice.offer(now.guesses);
    if (isNewRow) scrollTo(0, 0);
    for (const address of now.nextPictures) new Image().src = address;
  });
  function update() {
    const wasHidden = question.hidden;
    done.hidden = Boolean(state.question || state.trouble);
    // A late guess must not reorder the matches of what is being typed.
    if (!isSameRow(state.question) || !choice.input.value) {
      draw(
        state.question,
        state.classes.map((each) => each.name),
      );
    }
    if (wasHidden && state.question) focus();
  }
  return { node: h("div", { onclick }, question, done), focus, update };
}
