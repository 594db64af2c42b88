// Moving between documents and queues, and keeping up with the server.

import { announce, byId, counted, notify, openDialog } from "../dom.js";
import { settled } from "./saving.js";
import { ask, needsDecision, setLabels, state } from "./state.js";
import { drawDocument, drawLabels, drawProgress, drawRow, drawCursor, focusCursor } from "./view.js";

const PATIENCE = 300; // milliseconds that a document waits for its suggestions
const main = document.querySelector("main");
const trail = [];
let seen = new Set();
let isWaiting = false; // for the model to fill the queue
let moves = Promise.resolve();
let movesLeft = 0;

export const isBusy = () => main.ariaBusy === "true";

// Runs after the saves and moves before it. Meanwhile keys do nothing, so none can land on an unseen sentence.
export function travel(work) {
  movesLeft += 1;
  main.ariaBusy = "true";
  moves = moves.then(async () => {
    try {
      await settled();
      await work();
    } catch (error) {
      if (byId("notice").hidden) notify(error.message);
    }
    movesLeft -= 1;
    main.ariaBusy = String(movesLeft > 0);
  });
  return moves;
}

async function suggest(shown) {
  shown.lacksSuggestions = false;
  const { sentences } = await ask("suggestions", { document: shown.number }).catch(() => ({}));
  shown.lacksSuggestions = !sentences;
  if (!sentences) return;
  // Only where nothing has been decided, so that nothing changes under a coder's hands.
  shown.sentences.forEach((sentence, position) => {
    if (sentence.isTouched) return;
    Object.assign(sentence, sentences[position]);
    if (state.document === shown) drawRow(position);
  });
  if (state.document === shown) drawCursor();
}

export async function open(number, wanted) {
  const shown = await ask("document", { document: number, queue: state.queue });
  for (const sentence of shown.sentences) {
    Object.assign(sentence, { suggested: [], regions: [], wasRead: sentence.labels !== null });
  }
  shown.wasFinished = !shown.sentences.some(needsDecision);
  if (!shown.blind) await Promise.race([suggest(shown), new Promise((done) => setTimeout(done, PATIENCE))]);
  const isWanted = wanted === undefined ? needsDecision : ({ sentence }) => sentence === wanted;
  Object.assign(state, { document: shown, position: Math.max(0, shown.sentences.findIndex(isWanted)) });
  seen.add(number);
  isWaiting = false;
  drawDocument();
  byId("desk").scrollTop = 0;
  focusCursor();
  announce(shown.name);
}

function showEmpty({ title, text, waiting = false, can_draw: canDraw = false }) {
  const isNew = state.document || byId("empty-title").textContent !== title;
  state.document = null;
  isWaiting = waiting;
  byId("empty-title").textContent = title;
  byId("empty-text").textContent = text;
  byId("draw").hidden = !canDraw;
  drawDocument();
  if (isNew) focusCursor();
}

export async function goOn() {
  const after = state.document?.number ?? null;
  if (state.document?.hasFailed) return;
  if (state.document) trail.push({ number: after, queue: state.queue });
  if (state.queue === "search") {
    const hit = state.results[state.results.findIndex((each) => each.document === after) + 1];
    if (hit) await open(hit.document, hit.sentence);
    else showEmpty({ title: "That was the last result", text: "Search again, or choose a queue above." });
  } else {
    const answer = await ask("next", { queue: state.queue, after, seen: [...seen] });
    if (answer.document === null) showEmpty(answer);
    else await open(answer.document);
  }
  await refresh();
  if (state.batch.size >= state.batchSize && state.document) {
    rest("Time for a break?", `You have coded ${counted(state.batch.size, "document")}, and all of it is saved.`);
    state.batch.clear();
    drawProgress();
  }
}

export async function goBack() {
  const place = trail.pop();
  if (!place) return;
  state.queue = place.queue;
  await open(place.number);
}

export async function enterQueue(queue) {
  if (state.document) trail.push({ number: state.document.number, queue: state.queue });
  Object.assign(state, { queue, document: null });
  seen = new Set();
  await goOn();
}

export function rest(title, text) {
  byId("rest-title").textContent = title;
  byId("rest-text").textContent = text;
  document.body.classList.add("resting");
  openDialog("rest");
}

export async function refresh() {
  const before = state.status;
  const status = (state.status = await ask("status"));
  const changed = (part) => !before || JSON.stringify(part(before)) !== JSON.stringify(part(status));
  setLabels(status.labels);
  if (changed(({ labels, model }) => [labels, model.labels])) drawLabels();
  if (changed(({ labels }) => labels)) state.document?.sentences.forEach((_, position) => drawRow(position));
  drawProgress();
  if (status.model.can_suggest && state.document?.lacksSuggestions) suggest(state.document);
}

export async function keepUp() {
  try {
    await refresh();
    if (isWaiting && !isBusy()) await travel(goOn);
  } catch (error) {
    if (byId("notice").hidden) notify(error.message);
  }
  setTimeout(keepUp, 1000);
}
