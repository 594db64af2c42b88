// Which key or button does what, and the slips that are caught on the way.

import { announce, byId, notify, openDialog } from "../dom.js";
import * as coding from "./coding.js";
import * as dialogs from "./dialogs.js";
import * as editing from "./editing.js";
import { find } from "./labels.js";
import { escape, pause } from "./pausing.js";
import { drag } from "./regions.js";
import { sample } from "./sample.js";
import { isStalled, settled } from "./saving.js";
import { listLabel, search } from "./search.js";
import { ask, current, state } from "./state.js";
import { team } from "./team.js";
import { enterQueue, goBack, goOn, isBusy, refresh, travel } from "./travel.js";
import { redo, undo } from "./undoing.js";
import { focusCursor, isCursorInView, rowAt } from "./view.js";

const { accept, reject, toggle, drop, nothing, finish, unread, takeVote } = coding;
const { memo, documentMemo, split, join, remove, keep } = editing;
const DECIDING = { accept, reject, toggle, drop, nothing, unread, takeVote, join }; // on the current sentence, at once
const ON_A_DOCUMENT = {
  finish,
  memo,
  documentMemo,
  split,
  remove,
  keep,
  why: dialogs.why,
  up: () => coding.moveTo(state.position - 1),
  down: () => coding.moveTo(state.position + 1),
  next: () => travel(goOn),
};
const ANYWHERE = {
  undo,
  redo,
  find,
  search,
  listLabel,
  sample,
  team,
  pause,
  previous: () => travel(goBack),
  export: dialogs.exportFile,
  model: dialogs.model,
  more: () => openDialog("more"),
  help: () => openDialog("help"),
  dismiss: () => notify(""),
  retrain: () =>
    settled()
      .then(() => ask("retrain"))
      .then(refresh)
      .catch((error) => notify(error.message)),
};
// A capital is that key with Shift.
const KEYS = {
  enter: "accept",
  ENTER: "finish",
  x: "reject",
  n: "nothing",
  0: "nothing",
  delete: "unread",
  BACKSPACE: "unread",
  w: "why",
  z: "undo",
  Z: "redo",
  l: "find",
  L: "listLabel",
  M: "memo",
  S: "split",
  J: "join",
  "/": "search",
  "?": "help",
  arrowup: "up",
  k: "up",
  arrowdown: "down",
  j: "down",
  arrowleft: "previous",
  arrowright: "next",
};
const REPEATABLE = ["undo", "redo", "previous", "next"];
const DOUBLE_CLICK = { milliseconds: 400, pixels: 8 };
const REACTION = 250; // milliseconds: a key pressed sooner than this after something appears was not meant for it
let lastClick = null;

function run(command, label) {
  if (command in ANYWHERE) return ANYWHERE[command](label);
  if (!current() || isBusy() || isStalled() || (command === "finish" && state.queue === "settle")) return;
  if (command in ON_A_DOCUMENT) return ON_A_DOCUMENT[command]();
  if (!isCursorInView()) {
    focusCursor();
    rowAt(state.position).animate({ outline: ["3px solid", "3px solid transparent"] }, 1200);
    return announce("Nothing was changed, since the current sentence was out of view. Here it is.");
  }
  if (current().is_locked && !["accept", "join"].includes(command))
    return notify("Only a sentence that two people have coded can be settled.");
  if (command === "accept" && performance.now() - current().suggestedAt < REACTION)
    return announce("A suggestion has just appeared");
  DECIDING[command](label);
}

const leaveButton = () =>
  document.activeElement.closest("#actions, aside, header") &&
  (current() ? rowAt(state.position) : byId("empty-title")).focus({ preventScroll: true });

addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    escape(event);
  },
  { capture: true },
);

addEventListener("keydown", (event) => {
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const isTaken = event.target.matches("input") || (event.key === "Enter" && event.target.matches("button, a"));
  if (isTaken && event.repeat && event.target.matches("button")) event.preventDefault();
  if (isTaken || event.defaultPrevented || document.querySelector("dialog[open]") || event.altKey) return;
  if ((event.ctrlKey || event.metaKey) && key.toLowerCase() !== "z") return;
  const label = state.labels.find(({ shortcut }) => shortcut === key);
  const command = label ? "toggle" : KEYS[key];
  if (!command) return;
  event.preventDefault();
  leaveButton();
  // A key held down must not decide on sentences that nobody has read.
  if (!event.repeat || command === "up" || command === "down") run(command, label?.key);
});

// The second click of a double click would land on whatever the first brought up, unseen.
addEventListener(
  "click",
  (event) => {
    if (!event.detail) return; // the keyboard's
    const { milliseconds, pixels } = DOUBLE_CLICK;
    const isSoon = lastClick && (event.detail === 2 || event.timeStamp - lastClick.timeStamp < milliseconds);
    const isSecond =
      isSoon && Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < pixels;
    const button = event.target.closest("button");
    if (!isSecond) lastClick = button ? event : null;
    else if (button && !REPEATABLE.includes(button.dataset.command)) {
      event.preventDefault();
      event.stopImmediatePropagation();
      leaveButton();
    }
  },
  { capture: true },
);

addEventListener("click", ({ target, detail: isMouse }) => {
  const button = target.closest("button");
  if (!button) return;
  const { command, label, queue, close } = button.dataset;
  const row = button.closest(".sentence");
  if (close !== undefined) target.closest("dialog").close();
  if (isMouse && (command || queue)) leaveButton();
  if (row && !isBusy()) coding.point(Number(row.dataset.at));
  if (queue) travel(() => enterQueue(queue));
  if (command && button.ariaDisabled !== "true") run(command, label);
  if (command === "dismiss") focusCursor();
});

// Pressing a button must leave the selected words selected.
for (const part of [byId("actions"), document.querySelector("aside")]) {
  part.onmousedown = (event) => event.target.closest("button") && event.preventDefault();
}

byId("sentences").onpointerdown = (event) => {
  const row = event.target.closest(".sentence");
  if (!row || isBusy()) return;
  coding.point(Number(row.dataset.at));
  if (event.target.matches(".handle") && !current().is_locked) drag(event, current(), coding.adjust);
};

// A banner takes room from the desk, and must not push the current sentence out of view.
new ResizeObserver(
  () => current() && !isCursorInView() && rowAt(state.position).scrollIntoView({ block: "nearest" }),
).observe(byId("desk"));
