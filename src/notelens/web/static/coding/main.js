// The start of a session, and which key or button does what.

import * as coding from "./coding.js";
import * as dialogs from "./dialogs.js";
import { byId, fill, notify, onSubmit, openDialog } from "../dom.js";
import { find } from "./labels.js";
import { drag } from "./regions.js";
import { settled } from "./saving.js";
import { ask, current, state } from "./state.js";
import { enterQueue, goBack, goOn, isBusy, keepUp, open, refresh, rest, travel } from "./travel.js";
import { focusCursor } from "./view.js";

const ON_A_SENTENCE = {
  accept: coding.accept,
  reject: coding.reject,
  toggle: coding.toggle,
  nothing: coding.nothing,
  finish: coding.finish,
  unread: coding.unread,
  why: dialogs.why,
  up: () => coding.moveTo(state.position - 1),
  down: () => coding.moveTo(state.position + 1),
  next: () => travel(goOn),
};
const ANYWHERE = {
  undo: coding.undo,
  previous: () => travel(goBack),
  find,
  search: dialogs.search,
  export: dialogs.exportFile,
  model: dialogs.model,
  help: () => openDialog("help"),
  pause: () => rest("Paused", "The text is hidden. Take as long as you need."),
  dismiss: () => notify(""),
  retrain: () => settled().then(() => ask("retrain")).then(refresh).catch((error) => notify(error.message)),
};
const KEYS = {
  enter: "accept", x: "reject", n: "nothing", 0: "nothing", delete: "unread", backspace: "unread",
  w: "why", z: "undo", l: "find", "/": "search", "?": "help", escape: "pause",
  arrowup: "up", k: "up", arrowdown: "down", j: "down", arrowleft: "previous", arrowright: "next",
};

function run(command, label) {
  if (command in ANYWHERE) ANYWHERE[command]();
  else if (current() && !isBusy()) ON_A_SENTENCE[command](label);
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isTaken = event.target.matches("input") || (key === "enter" && event.target.matches("button"));
  if (isTaken || event.defaultPrevented || document.querySelector("dialog[open]") || event.altKey) return;
  if ((event.ctrlKey || event.metaKey) && (key !== "z" || event.shiftKey)) return;
  const label = state.labels.find(({ shortcut }) => shortcut === key);
  const command = label ? "toggle" : key === "enter" && event.shiftKey ? "finish" : KEYS[key];
  if (!command) return;
  event.preventDefault();
  // A key held down must not decide on sentences that nobody has read.
  if (!event.repeat || command === "up" || command === "down") run(command, label?.key);
});

addEventListener("click", ({ target, detail: isMouse }) => {
  const { command, label, queue, close } = target.closest("button")?.dataset ?? {};
  if (close !== undefined) target.closest("dialog").close();
  if (queue) travel(() => enterQueue(queue));
  if (command) run(command, label);
  if (command && (isMouse || command === "dismiss")) focusCursor();
});

// Pressing a label's button must leave the selected words selected.
byId("labels").onmousedown = (event) => event.preventDefault();

byId("sentences").onpointerdown = (event) => {
  const row = event.target.closest(".sentence");
  if (!row || isBusy()) return;
  coding.point(Number(row.dataset.at));
  if (event.target.matches(".handle")) drag(event, current(), coding.adjust);
};

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclose = () => {
    if (!state.coder) return openDialog("welcome");
    if (!byId("rest").open) document.body.classList.remove("resting");
    focusCursor();
  };
}

onSubmit(byId("draw"), async ({ size }) => {
  await ask("draw-sample", { size: size.valueAsNumber });
  await travel(() => enterQueue("sample"));
});

const welcome = byId("welcome").querySelector("form");
onSubmit(welcome, async ({ coder, batch }) => {
  const place = await ask("resume", { coder: coder.value.trim() });
  Object.assign(state, { coder: coder.value.trim(), batchSize: batch.valueAsNumber });
  Object.assign(state, { queue: place.queue, undoable: place.undoable });
  sessionStorage.setItem("choices", JSON.stringify({ coder: state.coder, batch: state.batchSize }));
  await refresh();
  await travel(() => (place.document === null ? enterQueue(place.queue) : open(place.document)));
  byId("welcome").close();
  keepUp();
});

try {
  const start = { ...(await ask("start")), ...JSON.parse(sessionStorage.getItem("choices")) };
  byId("study").textContent = start.name;
  fill(byId("coders"), start.coders.map((name) => new Option(name)));
  fill(byId("export").querySelector("select"), start.formats.map(([suffix, name]) => new Option(name, suffix)));
  welcome.elements.coder.value = start.coder;
  welcome.elements.batch.value = start.batch;
  if (start.is_resumed) welcome.querySelector("button").textContent = "Continue where you stopped";
  openDialog("welcome");
} catch (error) {
  notify(error.message);
}
