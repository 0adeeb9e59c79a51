// One row at a time. A question stays as it was first shown, so no key changes under the hand.

import { task } from "../answers/tasks.js";
import { undo } from "../frame/footer.js";
import { sight } from "../frame/gestures.js";
import { act, state } from "../frame/link.js";
import { openDialog } from "../parts/dialogs.js";
import { button, empty, fill, h, key, whenChanged } from "../parts/dom.js";
import { count, counted } from "../parts/format.js";
import { picture, rowName, wholeRow } from "../parts/row.js";
import { reason } from "./reason.js";
import { actInRun, RUNS } from "./runs.js";

const legend = (row) =>
  row.values.some((field) => "place" in field) &&
  h("p.note", "A dot shows how high a number is within its column.");

function badges(isCheck, run) {
  if (!run) return isCheck && h("span.badge", RUNS.checks.title);
  const badge = h("span.badge", `${RUNS[run.kind].title} · ${count(run.nLeft)} to go`);
  return h(
    "span.actions",
    badge,
    button("quiet", () => act("mixed"), "Stop"),
  );
}

// With many classes, the first nine are seldom the ones to reach for.
const keysOffer = () =>
  state.keyStyle === "fixed" &&
  state.classes.some((each) => !each.key) &&
  button(
    "quiet",
    () => act("keys", { style: "ranked" }),
    `Give the keys to the likeliest ${task().many.toLowerCase()}`,
  );

const lateOffer = (n) =>
  n > 0 &&
  h("a", { href: "#doubts" }, `${counted(n, "earlier row")} may have a tag that came later`);

export function labelScreen() {
  const seen = sight();
  const widget = task().widget({ choose: (label) => move("answer", { label }) });
  const about = h("div.about");
  const body = h("div.scrolling", { tabindex: -1, onclick: enlarge });
  const asked = h(
    "section.card.asked",
    { "aria-label": "The row", "aria-live": "polite" },
    about,
    body,
  );
  const why = h("section.reason");
  const accepts = h("span.note");
  const more = h("div.more");
  const late = h("p.more");
  const drawLate = whenChanged((n) => fill(late, lateOffer(n)));
  const skipping = button("quiet", () => move("skip"), "Skip", key("→"));
  const answering = h(
    "section.card.answer",
    h("h2", task().asks(state.target)),
    widget.node,
    more,
    h("div.actions", accepts, skipping),
  );
  const question = h("div.question", asked, answering, why);
  const done = empty(
    "No row is left to ask about. ",
    h("a", { href: "#finish" }, "Go to Finish"),
    " to write the table.",
  );
  const focus = () =>
    (state.question ? widget.input : done.querySelector("a")).focus({ preventScroll: true });
  let isMoving = false;
  let onScreen = null; // the question

  async function move(action, details) {
    if (isMoving || !seen.isSeen()) return;
    // Emptied first, so that the letters of the next answer are not lost.
    const [typed, { row }] = [widget.input.value, onScreen];
    widget.input.value = "";
    isMoving = true;
    const isSaved = await actInRun(action, { row: row.position, ...details });
    isMoving = false;
    if (!isSaved && row.position === onScreen?.row.position) {
      widget.input.value ||= typed;
      widget.offer(onScreen);
    }
    focus();
  }

  widget.input.addEventListener("keydown", (event) => {
    const pages = { PageDown: 1, PageUp: -1 }[event.key];
    if (pages && body.scrollHeight > body.clientHeight) {
      event.preventDefault();
      body.scrollBy(0, 0.85 * pages * body.clientHeight);
    }
    const step = { ArrowRight: () => move("skip"), ArrowLeft: undo }[event.key];
    if (step && !widget.input.value && !event.repeat && !event.altKey && !event.metaKey) step();
  });

  function enlarge({ target }) {
    const field = onScreen.row.pictures.find((own) => target.getAttribute("src") === own.address);
    if (field) openDialog(field.text, picture(field), "Close").dialog.classList.add("wide");
  }

  function drawRow(now) {
    // What was typed for a row that left unanswered is not meant for the next.
    if (!isMoving) widget.input.value = "";
    question.dataset.row = now.row.number;
    question.classList.toggle("is-check", now.isCheck);
    fill(body, wholeRow(now.row), legend(now.row));
    body.scrollTo(0, 0);
    scrollTo(0, 0);
    seen.show(body);
    for (const address of now.nextPictures) new Image().src = address;
  }

  const drawAbout = whenChanged((name, ...facts) => fill(about, h("h2", name), badges(...facts)));

  const drawOffer = whenChanged(() => {
    fill(why, late, reason(onScreen));
    const isMarked = onScreen.guesses.length > 0 && !task().hasSeveral;
    fill(accepts, isMarked && [key("Enter"), "picks the marked one"]);
    fill(more, keysOffer());
    widget.offer(onScreen);
  });

  function update() {
    const [now, before] = [state.question, onScreen];
    question.hidden = !now;
    done.hidden = Boolean(now || state.trouble);
    const isNewRow = now?.row.position !== before?.row.position;
    if (!now) return void (onScreen = null);
    if (isNewRow) drawRow(now);
    drawLate(state.nLate);
    drawAbout(rowName(now.row), now.isCheck, state.run);
    if (isNewRow || !widget.isTouched()) {
      onScreen = now;
      const classes = state.classes.map((each) => [each.name, each.key, each.description]);
      drawOffer(now.row.position, now.guesses, now.estimate, now.ticked, classes, state.keyStyle);
    }
    if (!before) focus();
  }
  return { node: h("div", question, done), focus, update };
}
