// Building elements. Strings only ever become text nodes, so users' text stays text.

const SVG = "http://www.w3.org/2000/svg";

// Children may be nested lists. Null and false are left out, so conditions can stand among them.
export function fill(element, ...children) {
  const isShown = (child) => ![null, undefined, false, ""].includes(child);
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

function build(create, selector, attributes, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  if (attributes?.constructor !== Object) return fill(element, attributes, children);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined)
      element.setAttribute(name, value);
  }
  return fill(element, children);
}

// h("p.note", {id: "x", onclick, "--share": 0.5}, "text", child). The attributes may be left out.
export const h = (selector, attributes, ...children) =>
  build((tag) => document.createElement(tag), selector, attributes, children);

export const svg = (selector, attributes, ...children) =>
  build((tag) => document.createElementNS(SVG, tag), selector, attributes, children);

export const key = (name) => h("kbd", { "aria-hidden": "true" }, name);

export const button = (kind, onclick, ...children) =>
  h(kind ? `button.${kind}` : "button", { type: "button", onclick }, children);

export const heading = (title, ...words) => h("div.heading", h("h2", title), h("p", words));

export const empty = (...words) => h("p.empty", words);

export const bar = (share) => h("span.bar", { "--share": share, "aria-hidden": "true" });

let lastId = 0;
export const newId = () => `id${++lastId}`;

// A labeled menu. `offer` takes [value, words] pairs, whose values may be of any kind.
export function menu(label, onchoose) {
  let values = [];
  const select = h("select", { onchange: () => onchoose(values[select.selectedIndex]) });
  const offer = whenChanged((options, chosen) => {
    values = options.map(([value]) => value);
    fill(
      select,
      options.map(([value, words]) => h("option", { selected: value === chosen }, words)),
    );
  });
  return { node: h("label.field", label, select), offer };
}

// Redraws only when the facts have changed, which spares the focus and screen readers.
export function whenChanged(draw) {
  let drawn;
  return (...facts) => {
    const now = JSON.stringify(facts);
    if (now !== drawn) draw(...facts);
    drawn = now;
  };
}
