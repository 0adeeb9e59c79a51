// What a person must know of this sitting, such as answers that have lost their rows. It stands
// above every screen until it is closed, and Progress keeps it.

import { button, fill, h, whenChanged } from "../parts/dom.js";
import { counted } from "../parts/format.js";
import { state } from "./link.js";

const node = document.querySelector("#notices");
const closed = () => JSON.parse(sessionStorage.getItem("closed") ?? "[]");

const draw = whenChanged((notes, nConflicts) => {
  function close() {
    sessionStorage.setItem("closed", JSON.stringify([...closed(), ...notes]));
    updateNotices();
  }
  const settle =
    nConflicts > 0 &&
    h("a.button", { href: "#conflicts" }, `Settle ${counted(nConflicts, "conflict")}`);
  node.hidden = !notes.length;
  fill(
    node,
    h(
      "ul",
      notes.map((note) => h("li", note)),
    ),
    h("div.actions", settle, button("quiet", close, "Close")),
  );
});

export function updateNotices() {
  if (state.isReady)
    draw(
      state.notes.filter((note) => !closed().includes(note)),
      state.nConflicts,
    );
}
