// Choosing any number of tags. The list of classes ticks them, and Enter on an empty field confirms.

import { sight } from "../frame/gestures.js";
import { isCommand, digit } from "../frame/keyboard.js";
import { state } from "../frame/link.js";
import { button, fill, h, key } from "../parts/dom.js";
import { chip } from "../parts/row.js";
import { classPicker } from "./class-picker.js";
import { isSameName } from "./matching.js";

export function tagPicker({ choose, ticked: atFirst = null }) {
  const seen = sight(); // of the ticks, which a late guess changes
  const ticks = h("div.ticks", { "aria-live": "polite" });
  const saving = button("primary", confirm);
  let ticked = new Set();
  let offered = null;
  let isMeant = false; // whether the model or the person has had a say in the ticks
  let isChanged = false;
  const list = classPicker({ choose: toggle, ticking: { has: (own) => ticked.has(own), confirm } });

  function toggle(typed) {
    const names = [...state.classes.map((each) => each.name), ...ticked];
    const name = names.find((own) => own === typed) ?? names.find((own) => isSameName(own, typed));
    // Whoever types a tag wants it, and may not have seen that the guess has ticked it.
    if (list.input.value || !ticked.delete(name)) ticked.add(name ?? typed);
    change();
  }

  function change() {
    [isMeant, isChanged, list.input.value] = [true, true, ""];
    list.redraw();
    list.input.focus({ preventScroll: true });
    draw();
  }

  // Enter out of habit must not say "no tag" of a row that came without a guess.
  function confirm(event) {
    if (list.input.value.trim()) return list.say("Press Enter to tick what you typed, or Esc.");
    if (!isChanged && !seen.isSeen()) return;
    if (isMeant || event) return choose([...ticked]);
    isMeant = true;
    seen.show();
    list.say("Nothing is ticked. Press Enter again for no tag.");
  }

  function draw() {
    const untick = (name) =>
      h(
        "button.quiet",
        { type: "button", "aria-label": `Untick ${name}`, onclick: () => toggle(name) },
        chip(name),
        "×",
      );
    fill(ticks, [...ticked].map(untick));
    fill(saving, ticked.size ? "Save" : "Save with no tag", key("Enter"));
  }

  list.input.addEventListener("keydown", (event) => {
    const isKey = !event.defaultPrevented && !isCommand(event) && state.keyStyle !== "off";
    if (!isKey || list.input.value || digit(event) !== "0") return;
    event.preventDefault();
    ticked.clear();
    change();
  });

  function offer(question = {}) {
    // The same question comes again if its answer was not saved.
    if (question !== offered) {
      const first = question.ticked ?? atFirst;
      [offered, ticked, isMeant, isChanged] = [question, new Set(first), first !== null, false];
    }
    list.offer(question);
    seen.show();
    draw();
  }

  list.node.append(h("div.saving", ticks, saving));
  list.node.classList.add("tags");
  return { ...list, offer, isTouched: () => isChanged || list.isTouched() };
}
