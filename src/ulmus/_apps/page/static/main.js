// The frame: which screen shows, and the keys that work everywhere.
//
// A screen is a function that returns {node, update}, and perhaps {focus, isOutdated}. With each new
// state it is updated, or made anew if it says that it is outdated.

import { classesScreen } from "./classes.js";
import { showKeys } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { doubtsScreen } from "./doubts.js";
import { finishScreen } from "./finish.js";
import { undo, updateFooter } from "./footer.js";
import { onState, poll, state } from "./link.js";
import { progressScreen } from "./progress.js";
import { questionScreen } from "./question.js";
import { reviewScreen } from "./review.js";
import { searchScreen } from "./search.js";
import { startingScreen } from "./starting.js";

const SCREENS = {
  label: { title: "Label", make: questionScreen },
  review: { title: "Review", make: reviewScreen, needsClasses: true },
  search: { title: "Search", make: searchScreen },
  doubts: { title: "Doubts", make: doubtsScreen, needsClasses: true },
  classes: { title: "Classes", make: classesScreen, needsClasses: true },
  progress: { title: "Progress", make: progressScreen },
  finish: { title: "Finish", make: finishScreen },
};
const nav = document.querySelector("nav");
const main = document.querySelector("main");
let shown = { name: null, screen: null };

const offered = () =>
  Object.keys(SCREENS).filter((name) => !(state.isAmount && SCREENS[name].needsClasses));

function show() {
  if (!state) return;
  const wanted = location.hash.slice(1);
  const name = !state.isReady ? "starting" : offered().includes(wanted) ? wanted : "label";
  if (name === shown.name && !shown.screen.isOutdated?.()) return shown.screen.update();
  shown = { name, screen: (SCREENS[name]?.make ?? startingScreen)() };
  document.title = `${SCREENS[name]?.title ?? "Starting"} · ${state.file} · Ulmus`;
  fill(document.querySelector("#file"), state.file);
  fill(document.querySelector("#target"), state.target);
  fill(nav, state.isReady && offered().map((each) => tab(each, each === name)));
  fill(main, shown.screen.node);
  shown.screen.update();
  scrollTo(0, 0);
  focusScreen();
}

function focusScreen() {
  main.tabIndex = -1;
  main.focus({ preventScroll: true });
  shown.screen.focus?.();
}

const tab = (name, isCurrent) =>
  h(
    "a",
    {
      href: `#${name}`,
      "aria-current": isCurrent && "page",
      onclick: isCurrent ? focusScreen : null,
    },
    SCREENS[name].title,
  );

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

document.addEventListener("keydown", (event) => {
  if (
    !state?.isReady ||
    event.defaultPrevented ||
    event.isComposing ||
    document.querySelector("dialog")
  )
    return;
  const isTyping =
    event.target.matches("input:is([type=text], [type=search])") && event.target.value !== "";
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.key === "Escape" && isTyping && event.target.closest(".picker")) {
    event.target.value = "";
    event.target.dispatchEvent(new Event("input"));
  } else if (event.key === "Escape") nav.querySelector("[aria-current]").focus();
  else if (isTyping) return;
  else if (isCommand && event.key === "z") event.repeat || undo();
  else if (event.key === "/") location.hash = "search";
  else if (event.key === "?") showKeys();
  else return;
  event.preventDefault();
});

document.querySelector("#keys").onclick = showKeys;
addEventListener("hashchange", show);
onState(show);
onState(updateFooter);
poll();
