// One gesture gives one answer, to a row that was seen. People answer hundreds of times by habit,
// so whatever trails a gesture is dropped here, before any screen hears of it.

import { h } from "../parts/dom.js";

const GLANCE_MS = 250; // nobody takes in a row and chooses a key sooner
const TRAILING_MS = 1000; // within which an Enter still belongs to the number key before it
const COMPOSING = 229; // Safari's key code for the Enter that ends a composition
let numberPressedAt = -Infinity;

// Whether something has been in sight for long enough to be answered.
export function sight(least = GLANCE_MS) {
  let since = Infinity;
  let turn = 0;
  return {
    hide: () => void ((since = Infinity), (turn += 1)),
    // The clock starts when the pictures inside `node` have come.
    show(node) {
      const own = ++turn;
      const coming = [...(node?.querySelectorAll("img") ?? [])].filter((image) => !image.complete);
      since = coming.length ? Infinity : performance.now();
      if (coming.length)
        Promise.allSettled(coming.map((image) => image.decode())).then(() => {
          if (own === turn) since = performance.now();
        });
    },
    isSeen() {
      const isSeen = performance.now() - since >= least;
      if (!isSeen) nudge("That came too soon after a change on the screen, and was not taken.");
      return isSeen;
    },
  };
}

export const noteNumberKey = () => void (numberPressedAt = performance.now());

// A few words that fade by themselves.
function nudge(words) {
  document.querySelector(".nudge")?.remove();
  const node = h("p.nudge", { role: "status", onanimationend: () => node.remove() }, words);
  (document.querySelector("dialog[open]") ?? document.body).append(node);
}

function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onkeydown(event) {
  if (event.isComposing || event.keyCode === COMPOSING) return event.stopImmediatePropagation();
  if (!event.isTrusted || event.key === "Shift") return;
  const isTrailing = performance.now() - numberPressedAt < TRAILING_MS;
  numberPressedAt = -Infinity;
  if (event.key !== "Enter") return;
  if (isTrailing) nudge("A number key answers at once. It needs no Enter.");
  if (isTrailing || event.repeat) drop(event);
}

function onclick(event) {
  const isControl = event.target.closest(
    ":is(main, dialog) :is(button, [role=option], .zoom), #undo",
  );
  if (event.detail > 1 && isControl) drop(event);
}

addEventListener("keydown", onkeydown, true);
addEventListener("click", onclick, true);
