// Choosing a class: by its number key, or by typing to find it. Enter takes only what is marked, and
// a new class is never marked by typing alone, so a slip of the hand does not make one.

import { noteNumberKey, sight } from "../frame/gestures.js";
import { digit, isCommand } from "../frame/keyboard.js";
import { state } from "../frame/link.js";
import { bar, fill, h, key, newId } from "../parts/dom.js";
import { byName, confidence } from "../parts/format.js";
import { dot, named } from "../parts/row.js";
import { isMeant, isSameName, matching } from "./matching.js";
import { keyed } from "./number-keys.js";

const FEW_CLASSES = 9; // they all stay in their places; of more, the guesses come to the top

// With `ticking` it lists tags: those that it `has` are ticked, and a plain Enter is to `confirm`.
export function classPicker({ choose, without = null, canMake = true, ticking = null }) {
  const one = state.task === "tags" ? "tag" : "class";
  const listId = newId();
  const input = h("input", {
    type: "text",
    role: "combobox",
    "aria-label": ticking ? "Tag" : "Class",
    "aria-controls": listId,
    "aria-autocomplete": "list",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    maxlength: 200,
    dir: "auto",
    oninput: draw,
    onkeydown,
  });
  const list = h("ul.choices", {
    id: listId,
    role: "listbox",
    "aria-label": ticking ? "Tags" : "Classes",
    tabindex: -1,
    onmousedown: (event) => event.preventDefault(),
  });
  const says = h("p.says", { role: "status" });
  const places = sight(); // of the mark and the list, which a late guess changes
  let classes = new Map();
  let shares = new Map();
  let keys = new Map();
  let options = [];
  let active = -1;
  let isMarkMoved = false;

  function option(name, attributes, ...children) {
    const onclick = () => (input.value || places.isSeen()) && choose(name);
    return {
      name,
      element: h("li", { id: newId(), role: "option", onclick, ...attributes }, children),
    };
  }

  function known(name) {
    const [shortcut, share] = [!input.value && keys.get(name), shares.get(name)];
    const { description } = classes.get(name);
    return option(
      name,
      {
        "aria-keyshortcuts": shortcut,
        "aria-checked": ticking && String(ticking.has(name)),
        title: description || null,
      },
      ticking && h("span.checkbox"),
      shortcut && key(shortcut),
      dot(name),
      h("span.label", named(name), description && h("small", { dir: "auto" }, description)),
      h("span.chance", share >= 0.005 && [h("span.share", confidence(share)), bar(share)]),
    );
  }

  const fresh = (name) =>
    option(
      name,
      { class: "new" },
      h("span.plus", "+"),
      h("span.label", `New ${one} `, h("b", name)),
      key("⇧ Enter"),
    );

  function draw() {
    const typed = input.value.trim();
    const likeliest = [...shares.keys()];
    const first = typed
      ? likeliest
      : [...keys.keys(), ...(classes.size > FEW_CLASSES ? likeliest : [])];
    const ordered = [...new Set([...first, ...[...classes.keys()].sort(byName)])];
    const found = typed ? matching(ordered, typed) : ordered;
    options = found.map(known);
    if (!typed && keys.size) options[keys.size]?.element.classList.add("first-of-rest");
    if (typed && canMake && !state.classes.some((each) => isSameName(each.name, typed)))
      options.push(fresh(typed));
    fill(
      list,
      options.map((each) => each.element),
    );
    list.hidden = !options.length;
    input.setAttribute("aria-expanded", options.length > 0);
    input.placeholder = !classes.size
      ? `Type a ${one}`
      : canMake
        ? `Type to find or add a ${one}`
        : `Type to find a ${one}`;
    const isSure = found.length > 0 && isMeant(found[0], typed, classes.size);
    fill(says, typed && found.length > 0 && !isSure && `No ${one} has that name. Did you mean:`);
    isMarkMoved = false;
    activate(typed ? (isSure ? 0 : -1) : ticking ? -1 : found.indexOf(likeliest[0]));
  }

  function activate(index) {
    active = index;
    options.forEach(({ element }, at) =>
      element.setAttribute("aria-selected", String(at === index)),
    );
    const element = options[index]?.element;
    input.setAttribute("aria-activedescendant", element?.id ?? "");
    if (!element || index === 0) return void (list.scrollTop = 0);
    // Only the list scrolls, and never the page, which would take the row out of sight.
    const lowest = element.offsetTop + element.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), element.offsetTop);
  }

  function moveMark(index) {
    isMarkMoved = true;
    activate(index);
  }

  // Nothing is marked, so Enter says what the choices are.
  function explain(typed) {
    const isNew = options.at(-1)?.element.matches(".new");
    if (/^\d+$/.test(input.value) && classes.size && state.keyStyle !== "off") {
      input.value = "";
      draw();
      moveMark(-1);
      fill(
        says,
        `No ${one} has the key ${typed}.`,
        isNew && ` To make a ${one} of that name, type it and press Shift+Enter.`,
      );
    } else if (!typed) fill(says, "Nothing is marked. Choose a class, or type one.");
    else if (isNew && options.length === 1) {
      moveMark(0);
      places.show();
      fill(says, `That is a new ${one}. Press Enter again to make it.`);
    } else if (!options.length) fill(says, `There is no such ${one}.`);
    else
      fill(
        says,
        `No ${one} has that name. Choose one with ↓ and Enter`,
        isNew && ", or make it with Shift+Enter",
        ".",
      );
  }

  function enter({ shiftKey }) {
    const typed = input.value.trim();
    const marked = options[active];
    if (shiftKey && typed && canMake) choose(typed);
    else if (ticking && !typed && !marked) ticking.confirm();
    else if (!marked) explain(typed);
    else if ((typed && !marked.element.matches(".new")) || places.isSeen()) choose(marked.name);
  }

  // The French key for 2 types é, which may begin a name.
  function byNumber(event) {
    const number = !input.value && digit(event);
    const isLetter =
      /^\p{L}$/u.test(event.key) &&
      [...classes.keys()].some((name) => isSameName(name[0], event.key));
    return number && !isLetter && [...keys].find(([, own]) => own === number)?.[0];
  }

  function onkeydown(event) {
    if (isCommand(event) || event.altKey) return;
    const name = byNumber(event);
    if (name) {
      if (!ticking) noteNumberKey();
      if (!event.repeat && (state.keyStyle === "fixed" || places.isSeen())) choose(name);
    } else if (event.key === "ArrowDown") moveMark((active + 1) % options.length);
    else if (event.key === "ArrowUp") moveMark((active > 0 ? active : options.length) - 1);
    else if (event.key === "Enter") enter(event);
    else return;
    event.preventDefault();
  }

  // `guesses` are [class, probability], likeliest first.
  function offer({ guesses = [] } = {}) {
    const offered = state.classes.filter((each) => each.name !== without);
    classes = new Map(offered.map((each) => [each.name, each]));
    shares = new Map(guesses.filter(([name]) => classes.has(name)));
    keys = keyed([...shares.keys()]);
    keys.delete(without);
    places.show();
    draw();
  }

  // A click on a tag leaves the list where it was scrolled to.
  function redraw() {
    const { scrollTop } = list;
    draw();
    list.scrollTop = scrollTop;
  }

  const isTouched = () => input.value !== "" || isMarkMoved;
  const say = (words) => void fill(says, words);
  return { node: h("div.picker", input, says, list), input, offer, isTouched, redraw, say };
}
