// The link to the server, which holds all state. The page shows nothing as done before it is saved.

import { askChoice } from "../parts/dialogs.js";
import { announce, withdraw } from "./banner.js";

const POLL_MS = { busy: 200, idle: 1000 };
const listeners = [];
let timer;
let isActing = false;
let nActions = 0;

export let state = null;

export const onState = (listener) => listeners.push(listener);

class Refusal extends Error {}

async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    response = null;
  }
  if (response === null || response.status === 403) {
    const cure = state?.isReady
      ? "Your earlier answers are saved. To go on, run the same command again and open the address that it prints."
      : "Its terminal says why.";
    announce("link", "Ulmus has stopped.", cure);
    document.body.classList.add("offline");
    throw new Refusal();
  }
  withdraw("link");
  document.body.classList.remove("offline");
  const body = await response
    .json()
    .catch(() => ({ title: "Something went wrong.", detail: "The terminal says more." }));
  if (response.ok || body.unclear) return body;
  if (body.state) accept(body.state);
  announce("refusal", body.title, body.detail);
  throw new Refusal();
}

// Null stands for a failure that the banner has explained.
const explained = (error) => (error instanceof Refusal ? null : Promise.reject(error));

function accept(fresh, isOwn = false) {
  const isForeign = !isOwn && state?.isReady && fresh.ownRevision !== state.ownRevision;
  state = fresh;
  if (isForeign)
    announce(
      "tab",
      "This table is also open in another tab or window.",
      "Both show the same answers, and you can go on in either.",
    );
  if (fresh.trouble) announce("trouble", "No next row.", fresh.trouble);
  else withdraw("trouble");
  for (const listener of listeners) listener();
  schedule();
}

function schedule() {
  clearTimeout(timer);
  timer = setTimeout(
    poll,
    state && (!state.isReady || state.work || state.isLearning) ? POLL_MS.busy : POLL_MS.idle,
  );
}

export async function poll() {
  const before = nActions;
  const fresh = isActing ? null : await request("state").catch(explained);
  // A state that was asked for before an action may be older than the action's.
  if (fresh && before === nActions) accept(fresh);
  else schedule();
}

export function look(view, query = {}) {
  return request(`view/${view}?${new URLSearchParams(query)}`).catch(explained);
}

// Returns the state after the action, or null. The server may first want something chosen.
async function send(action, details) {
  const body = JSON.stringify({ action, revision: state.revision, as: state.person, ...details });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const reply = await request("act", options).catch(explained);
  if (reply) withdraw("refusal");
  if (!reply?.unclear) return reply;
  const { title, words, choices } = reply.unclear;
  const more = await askChoice(title, words, choices);
  return more && send(action, { ...details, ...more });
}

// For an action that takes long. Other actions may come meanwhile.
export async function post(action, details) {
  await send(action, details);
  await poll();
}

// Returns whether it was saved. A key pressed while another action is under way is dropped, as it
// was meant for a row that is about to leave.
export async function act(action, details = {}) {
  if (isActing) return false;
  isActing = true;
  nActions += 1;
  const fresh = await send(action, details).finally(() => (isActing = false));
  if (!fresh) return false;
  withdraw("tab");
  accept(fresh, true);
  return true;
}

document.addEventListener("visibilitychange", () => document.hidden || poll());
