// The start of a session: who is coding, and where she begins.

import { byId, fill, make, notify, onSubmit, openDialog } from "../dom.js";
import "./commands.js";
import { listLabel } from "./search.js";
import { ask, remember, remembered, state } from "./state.js";
import { enterQueue, keepUp, open, refresh, setTrail, travel } from "./travel.js";
import { focusCursor } from "./view.js";

const welcome = byId("welcome").querySelector("form");

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclose = () => (state.coder ? focusCursor() : openDialog("welcome"));
}

// Another screen may name a place after the #: queue=NAME, document=N&sentence=M, or label=KEY.
async function follow(place = {}) {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  const queue = [...document.querySelectorAll("[data-queue]")].find(
    (button) => button.dataset.queue === link.get("queue"),
  );
  if (link.has("document")) {
    state.queue = "search";
    await open(Number(link.get("document")), link.has("sentence") ? Number(link.get("sentence")) : undefined);
  } else if (queue && queue.dataset.queue !== place.queue) await enterQueue(queue.dataset.queue);
  else if (place.queue)
    await (place.document === null ? enterQueue(place.queue) : open(place.document, place.sentence));
  await refresh();
  return link.get("label");
}

async function goTo(place) {
  let label = null;
  await travel(async () => (label = await follow(place)));
  byId("welcome").close();
  if (label === null) focusCursor();
  else listLabel(label);
}

async function begin(coder, batch) {
  const place = await ask("resume", { coder, batch });
  const before = remembered();
  Object.assign(state, { coder: place.coder, batchSize: batch, queue: place.queue, undoable: place.undoable });
  state.batch = new Set(before.coder === place.coder ? before.batch : []);
  remember();
  setTrail(place.trail);
  await refresh();
  await goTo(place);
  keepUp();
  addEventListener("hashchange", () => goTo());
}

onSubmit(welcome, ({ coder, batch }) => {
  const name = coder.value.trim() || welcome.querySelector("[name=known]:checked")?.value;
  if (!name) throw new Error("Choose your name, or type a new one.");
  return begin(name, batch.valueAsNumber);
});

// A known name is chosen, and never filled in unasked, so that nobody codes under another's by pressing Enter.
function offerCoders(coders, chosen) {
  const { coder } = welcome.elements;
  const choice = (name) => {
    const radio = make("input", { type: "radio", name: "known", value: name, onchange: () => (coder.value = "") });
    return make("label", { class: "check" }, Object.assign(radio, { checked: name === chosen }), make("bdi", {}, name));
  };
  fill(byId("coders").lastElementChild, coders.map(choice));
  byId("coders").hidden = !coders.length;
  if (coders.length) byId("coder-label").textContent = "Or someone new";
  coder.value = coders.includes(chosen) ? "" : (chosen ?? "");
  coder.oninput = () => welcome.querySelectorAll("[name=known]").forEach((radio) => (radio.checked = false));
  openDialog("welcome");
  (chosen ? welcome.querySelector(".primary") : (welcome.querySelector("[name=known]") ?? coder)).focus();
}

try {
  const start = await ask("start");
  // The overview's link to double coding is as likely to be followed by a colleague.
  const isHandover = new URLSearchParams(location.hash.slice(1)).get("queue") === "double";
  const { coder = start.coder } = isHandover ? { coder: null } : remembered();
  state.shortcuts = start.shortcuts;
  byId("study").textContent = start.name;
  fill(
    byId("export").querySelector("select"),
    start.formats.map(([suffix, name]) => new Option(name, suffix)),
  );
  welcome.elements.batch.value = start.batch;
  // She has read the content note in this tab, and has only been to another screen.
  if (remembered().coder && location.hash && !isHandover) await begin(coder, start.batch);
  else offerCoders(start.coders, coder);
} catch (error) {
  notify(error.message);
}
