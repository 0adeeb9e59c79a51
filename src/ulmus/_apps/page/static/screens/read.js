// A search for one class: one record at a time, with two keys that never change.

import { undo } from "../frame/footer.js";
import { noteNumberKey, sight } from "../frame/gestures.js";
import { digit, isCommand, letter } from "../frame/keyboard.js";
import { act, state } from "../frame/link.js";
import { askTexts } from "../parts/dialogs.js";
import { button, empty, fill, h, key, whenChanged } from "../parts/dom.js";
import { record, weighed } from "../parts/record.js";
import { rowName } from "../parts/row.js";
import { searchPanel } from "../parts/search-panel.js";

async function askText(title, label, value, maxlength) {
  return (await askTexts(title, [{ label, value, maxlength }], "Save"))?.[0];
}

async function describe() {
  const { label, description } = state.search;
  const typed = await askText(`Describe “${label}”`, "What you look for", description, 1000);
  if (typed !== undefined) await act("describe", { name: label, description: typed });
}

const wanted = ({ description, isOfTexts, nFound }) => [
  description && h("p", { dir: "auto" }, h("b", "Wanted: "), description),
  !description &&
    !nFound &&
    h(
      "p",
      "Until one is found, the model has little to go by. To start sooner, label one that you know under ",
      h("a", { href: "#rows" }, "Rows"),
      isOfTexts ? ", or describe what you look for." : ".",
    ),
  isOfTexts &&
    button(nFound || description ? "quiet" : "", describe, description ? "Change" : "Describe it"),
];

const why = ({ isCheck, isAgain }) =>
  isCheck && h("span.badge", isAgain ? "You were not sure" : "Drawn at random");

export function readScreen() {
  const seen = sight();
  const about = h("div.about");
  const body = h("div.scrolling", { tabindex: -1 });
  const asked = h("section.card.asked", { "aria-label": "The record", "aria-live": "polite" });
  const keys = h("div.verdicts");
  const remark = h("div.actions.remark");
  const aim = h("section.actions.wanted");
  const panel = searchPanel();
  const side = h("section.card.answer", keys, remark);
  const done = empty(
    "No record is left to read. ",
    h("a", { href: "#found" }, "Go to Finish"),
    ".",
  );
  const question = h("div.question.reading", fill(asked, about, body), side, aim, panel.node);
  const node = h("div", question, done);
  const focus = () =>
    (state.question ? body : done.querySelector("a")).focus({ preventScroll: true });
  let onScreen = null;

  async function move(action, details) {
    if (!seen.isSeen()) return;
    await act(action, { row: onScreen.row.position, ...details });
    focus();
  }

  async function note() {
    const { row, note } = onScreen;
    const text = await askText(`A note on ${rowName(row).toLowerCase()}`, "Note", note, 1000);
    if (text !== undefined) await act("note", { row: row.position, text });
    focus();
  }

  const ANSWERS = {
    1: () => move("answer", { label: state.search.label }),
    2: () => move("answer", { label: state.search.other }),
    3: () => onScreen.isAgain || move("skip"),
  };

  node.addEventListener("keydown", (event) => {
    if (!onScreen || event.repeat || event.altKey || isCommand(event)) return;
    const answer = ANSWERS[digit(event)];
    const other = { n: note }[letter(event)] ?? { ArrowLeft: undo }[event.key];
    if (answer) noteNumberKey();
    if (answer || other) event.preventDefault();
    (answer ?? other)?.();
  });

  const drawKeys = whenChanged((label, other, isAgain) => {
    const choice = (kind, number, words) =>
      h(
        `button${kind}`,
        { type: "button", onclick: ANSWERS[number], "aria-keyshortcuts": number },
        key(number),
        h("bdi", words),
      );
    fill(
      keys,
      choice("", 1, label),
      choice("", 2, other),
      isAgain
        ? h("p.note", `The promise needs a decision on this one. In doubt, choose ${label}.`)
        : choice(".quiet", 3, "Not sure"),
    );
  });

  const drawRemark = whenChanged((text) =>
    fill(remark, button("quiet", note, key("N"), "Note"), h("p.note", { dir: "auto" }, text)),
  );
  const drawAbout = whenChanged((name) => fill(about, h("h2", name), why(onScreen)));
  const drawAim = whenChanged(() => fill(aim, wanted(state.search)));

  function update() {
    const [now, before, { label, other, description, nFound }] = [
      state.question,
      onScreen,
      state.search,
    ];
    onScreen = now;
    question.hidden = !now;
    done.hidden = Boolean(now || state.trouble);
    if (!now) return;
    if (now.row.position !== before?.row.position) {
      question.dataset.row = now.row.number;
      fill(body, record(now.row, now.words), weighed(now.words));
      body.scrollTo(0, 0);
      scrollTo(0, 0);
      seen.show(body);
      for (const address of now.nextPictures) new Image().src = address;
    }
    question.classList.toggle("is-check", now.isCheck);
    drawAbout(rowName(now.row), now.isCheck, now.isAgain);
    drawKeys(label, other, now.isAgain);
    drawRemark(now.note);
    drawAim(description, nFound > 0);
    panel.update();
    if (!before) focus();
  }
  return { node, focus, update };
}
