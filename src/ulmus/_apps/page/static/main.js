// The frame: which screen shows, and the keys that work everywhere.

import { undo, updateFooter } from "./frame/footer.js";
import { showKeys } from "./frame/help.js";
import { isCommand, isTyping, letter } from "./frame/keyboard.js";
import { onState, poll, state } from "./frame/link.js";
import { updateNotices } from "./frame/notices.js";
import { updatePerson } from "./frame/person.js";
import { fill, h, whenChanged } from "./parts/dom.js";
import { SCREENS } from "./screens/index.js";
import { startingScreen } from "./screens/starting.js";

const nav = document.querySelector("nav");
const main = document.querySelector("main");
let shown = { name: null, screen: null };

// A screen does not vanish from under the person who is on it.
const offered = () =>
  Object.keys(SCREENS).filter((name) => name === shown.name || (SCREENS[name].when?.() ?? true));

function show() {
  if (!state) return;
  // But it does when the goal changes, here or in another tab.
  if (shown.isSearch !== Boolean(state.search)) shown.name = null;
  const wanted = location.hash.slice(1);
  const asked = [wanted, state.opensOnThemes && "themes"];
  const name = !state.isReady
    ? "starting"
    : (asked.find((own) => offered().includes(own)) ?? offered()[0]);
  const isNew = name !== shown.name || shown.screen.isOutdated?.();
  if (isNew) {
    shown = { name, screen: (SCREENS[name]?.make ?? startingScreen)() };
    shown.isSearch = Boolean(state.search);
    document.title = `${SCREENS[name]?.title ?? "Starting"} · ${state.file} · Ulmus`;
    fill(document.querySelector("#file"), state.file);
    fill(document.querySelector("#target"), state.target);
    fill(main, shown.screen.node);
  }
  drawNav(state.isReady ? offered() : [], name);
  shown.screen.update();
  if (isNew) {
    scrollTo(0, 0);
    focusScreen();
  }
}

function focusScreen() {
  main.tabIndex = -1;
  main.focus({ preventScroll: true });
  shown.screen.focus?.();
}

const drawNav = whenChanged((names, current) => {
  const tab = (name) =>
    h(
      "a",
      {
        href: `#${name}`,
        "aria-current": name === current && "page",
        onclick: name === current ? focusScreen : null,
      },
      SCREENS[name].title,
    );
  fill(nav, names.map(tab));
});

nav.addEventListener("keydown", (event) => {
  const neighbor = {
    ArrowLeft: event.target.previousElementSibling ?? nav.lastElementChild,
    ArrowRight: event.target.nextElementSibling ?? nav.firstElementChild,
  }[event.key];
  if (event.altKey || (!neighbor && event.key !== "Escape")) return;
  event.preventDefault();
  if (neighbor) neighbor.focus();
  else focusScreen();
});

// A click on the margin or on a button takes the focus, but must not switch the screen's keys off.
function passOn(event) {
  const { target, key } = event;
  if (!event.isTrusted || !shown.screen.focus || target.closest("input, select, .tiles")) return;
  const isCharacter = key.length === 1 && key !== " " && !isCommand(event);
  const isStep = /^(Enter|Arrow)/.test(key) && !target.closest("a, button, summary");
  if (!isCharacter && !isStep) return;
  shown.screen.focus();
  if (document.activeElement === target) return;
  if (!document.activeElement.dispatchEvent(new KeyboardEvent("keydown", event)))
    event.preventDefault();
}

document.addEventListener("keydown", (event) => {
  if (!state?.isReady || event.defaultPrevented || document.querySelector("dialog")) return;
  if (event.key === "Escape" && isTyping(event) && event.target.closest(".picker")) {
    event.target.value = "";
    event.target.dispatchEvent(new Event("input"));
  } else if (event.key === "Escape") nav.querySelector("[aria-current]").focus();
  else if (isTyping(event)) return;
  else if (isCommand(event) && letter(event) === "z") event.repeat || event.shiftKey || undo();
  else if (isSlash(event)) location.hash === "#rows" ? focusScreen() : (location.hash = "rows");
  else if (event.key === "?") showKeys();
  else return void passOn(event);
  event.preventDefault();
});

// Cyrillic layouts have a point on that key, which may also begin an amount.
const isSlash = ({ key, code, target }) =>
  key === "/" || (code === "Slash" && key === "." && !target.closest(".amount"));

document.querySelector("#keys").onclick = showKeys;
addEventListener("hashchange", show);
onState(updateNotices);
onState(updatePerson);
onState(updateFooter);
onState(show);
poll();
