// Choosing a class: by its number key, by typing to find it, or by making a new one.

import { bar, fill, h, key, newId } from "./dom.js";
import { byName, confidence } from "./format.js";
import { keyed } from "./keys.js";
import { state } from "./link.js";
import { isMeant, isSameName, matching } from "./matching.js";
import { dot } from "./row.js";

function classPicker(choose, without) {
  const allNames = () => state.classes.map((each) => each.name).filter((name) => name !== without);
  const listId = newId();
  const input = h("input", {
    type: "text",
    role: "combobox",
    "aria-label": "Class",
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
    "aria-label": "Classes",
    tabindex: -1,
    onmousedown: (event) => event.preventDefault(),
  });
  let shares = new Map();
  let keys = new Map();
  let options = [];
  let active = -1;

  function option(name, isNew = false, shortcut = !isNew && !input.value && keys.get(name)) {
    const share = shares.get(name);
    const element = h(
      isNew ? "li.new" : "li",
      {
        id: newId(),
        role: "option",
        "aria-keyshortcuts": !isNew && shortcut,
        onclick: () => choose(name),
      },
      isNew
        ? [
            h("span.plus", "+"),
            h("span.label", "New class ", h("b", name)),
            shortcut && key(shortcut),
          ]
        : [
            shortcut && key(shortcut),
            dot(name),
            h("bdi.label", name),
            share >= 0.005 && [bar(share), h("span.share", confidence(share))],
          ],
    );
    return { name, element };
  }

  function draw() {
    const typed = input.value.trim();
    const likeliest = [...shares.keys()];
    const ordered = [
      ...new Set([...(typed ? likeliest : keys.keys()), ...allNames().sort(byName)]),
    ];
    options = (typed ? matching(ordered, typed) : ordered).map((name) => option(name));
    if (!typed && keys.size) options[keys.size]?.element.classList.add("first-of-rest");
    if (typed && !ordered.some((name) => isSameName(name, typed))) {
      const isFound = options.length > 0 && isMeant(options[0].name, typed, ordered.length);
      options.splice(isFound ? options.length : 0, 0, option(typed, true, isFound && "⇧ Enter"));
    }
    fill(
      list,
      options.map((each) => each.element),
    );
    list.hidden = !options.length;
    input.setAttribute("aria-expanded", options.length > 0);
    input.placeholder = ordered.length ? "Type to find or add a class" : "Type a class, then Enter";
    activate(typed ? 0 : options.findIndex((each) => each.name === likeliest[0]));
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

  function onkeydown(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const typed = input.value.trim();
    const byKey = !input.value && [...keys].find(([, digit]) => digit === event.key)?.[0];
    if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp") activate((active > 0 ? active : options.length) - 1);
    else if (event.key === "Enter" || byKey) {
      const name = byKey || (event.shiftKey && typed) || options[active]?.name;
      if (name && !event.repeat) choose(name);
    } else return;
    event.preventDefault();
  }

  // `guesses` are [class, probability], likeliest first.
  function offer(guesses = []) {
    const names = new Set(allNames());
    shares = new Map(guesses.filter(([name]) => names.has(name)));
    keys = keyed(allNames(), [...shares.keys()]);
    draw();
  }

  return { node: h("div.picker", input, list), input, offer };
}

function amountPicker(choose) {
  const input = h("input", {
    type: "text",
    inputmode: "decimal",
    "aria-label": "Amount",
    placeholder: "Type a number",
    autocomplete: "off",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) choose(input.value);
  };
  return {
    node: h("form.picker.amount", { onsubmit }, input, h("button.primary", "Save", key("Enter"))),
    input,
    offer() {},
  };
}

export const picker = (choose, without = null) =>
  (state.isAmount ? amountPicker : classPicker)(choose, without);
