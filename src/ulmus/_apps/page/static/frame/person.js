// Who is answering. It shows only once somebody has a name.

import { askTexts } from "../parts/dialogs.js";
import { fill, h, whenChanged } from "../parts/dom.js";
import { act, state } from "./link.js";

const node = document.querySelector("#person");

node.onclick = async () => {
  const label = `Your name. So far: ${state.people.join(", ")}`;
  const texts = await askTexts("Who is answering?", [{ label, maxlength: 200, required: true }], "Go on");
  if (texts && (await act("person", { name: texts[0] }))) location.hash = "";
};

const draw = whenChanged((person, isShown) => {
  node.hidden = !isShown;
  fill(node, person === null ? "Give your name" : ["Answering as ", h("b", h("bdi", person))]);
});

export const updatePerson = () => state.isReady && draw(state.person, state.people.length > 0);
