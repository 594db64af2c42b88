// Moving between documents and queues, and keeping up with the server.

import { announce, byId, counted, notify } from "../dom.js";
import { drawLabels, drawProgress } from "./panel.js";
import { rest } from "./pausing.js";
import { hitAfter } from "./results.js";
import { settled } from "./saving.js";
import { ask, current, needsDecision, remember, setLabels, state } from "./state.js";
import { drawCursor, drawDocument, drawRow, focusCursor } from "./view.js";

const PATIENCE = 300; // milliseconds that a document waits for its suggestions
const main = document.querySelector("main");
// The documents visited, as a browser keeps its pages: ← and → move along them before the queue is asked.
const trail = { places: [], at: -1 };
let seen = new Set();
let isWaiting = false; // for the model to fill the queue
let isStopped = false;
let moves = Promise.resolve();
let movesLeft = 0;

export const isBusy = () => main.ariaBusy === "true";
export const setTrail = (places) => Object.assign(trail, { places, at: places.length - 1 });

// Runs after the saves and moves before it. Meanwhile keys do nothing, so none can land on an unseen sentence.
export function travel(work) {
  movesLeft += 1;
  main.ariaBusy = "true";
  moves = moves.then(async () => {
    try {
      await settled();
      await work();
    } catch (error) {
      notify(error.message);
    }
    movesLeft -= 1;
    main.ariaBusy = String(movesLeft > 0);
  });
  return moves;
}

async function suggest(shown) {
  shown.lacksSuggestions = false;
  const { sentences, problem } = await ask("suggestions", { document: shown.number }).catch(() => ({}));
  shown.lacksSuggestions = !sentences;
  if (!sentences) return;
  shown.problem = problem;
  // Only where nothing has been decided, so that nothing changes under a coder's hands.
  shown.sentences.forEach((sentence, position) => {
    if (sentence.isTouched) return;
    Object.assign(sentence, sentences[position]);
    if (state.document === shown) drawRow(position);
    if (sentence === current() && sentence.suggested.length) sentence.suggestedAt = performance.now();
  });
  if (state.document === shown) drawCursor();
  prepareNext(shown);
}

// An encoder needs a second or two for a document, and keeps its answer.
async function prepareNext({ number }) {
  if (!["order", "informative"].includes(state.queue)) return;
  const asked = { queue: state.queue, after: number, seen: [...seen, number] };
  await ask("next", asked)
    .then(({ document }) => document !== null && ask("suggestions", { document }))
    .catch(() => {});
}

async function load(number, wanted) {
  const shown = await ask("document", { document: number, queue: state.queue });
  for (const sentence of shown.sentences) {
    const fresh = { suggested: [], regions: [], unsaved: [], wasRead: sentence.labels !== null };
    Object.assign(sentence, fresh, { disputed: sentence.disputed ?? [] });
  }
  shown.wasFinished = !shown.sentences.some(needsDecision);
  if (!shown.blind) await Promise.race([suggest(shown), new Promise((done) => setTimeout(done, PATIENCE))]);
  const asked = shown.sentences.findIndex(({ sentence }) => sentence === wanted);
  const position = asked >= 0 ? asked : Math.max(0, shown.sentences.findIndex(needsDecision));
  Object.assign(state, { document: shown, position });
  isWaiting = false;
  drawDocument();
}

export async function open(number, wanted) {
  if (state.document && trail.at >= 0) trail.places[trail.at].sentence = current().sentence;
  await load(number, wanted);
  if (trail.places[trail.at]?.number !== number) trail.places.splice((trail.at += 1), Infinity, { number });
  trail.places[trail.at].queue = state.queue;
  seen.add(number);
  byId("desk").scrollTop = 0;
  focusCursor();
  announce(state.document.name);
}

// Shows the same document as it is now saved, and leaves the place and the focus alone.
export async function reopen() {
  const before = state.document;
  if (!before) return;
  const { scrollTop } = byId("desk");
  await load(before.number, current().sentence);
  state.document.wasFinished &&= before.wasFinished;
  byId("desk").scrollTop = scrollTop;
  if (document.activeElement === document.body) focusCursor();
  if (state.document.blind === "sample" && before.blind !== "sample") {
    notify(`“${before.name}” has just been drawn into the random sample. Please code it afresh, without suggestions.`);
  }
}

function showEmpty({ title, text, waiting = false }) {
  const isNew = state.document || byId("empty-title").textContent !== title;
  state.document = null;
  isWaiting = waiting;
  byId("empty-title").textContent = title;
  byId("empty-text").textContent = text;
  drawDocument();
  if (isNew) focusCursor();
}

// Goes to a place on the trail. Returns false, and forgets the place, if its document has been removed.
async function revisit(at) {
  const { number, queue, sentence } = trail.places[at];
  const before = { at: trail.at, queue: state.queue };
  if (state.document) trail.places[trail.at].sentence = current().sentence;
  state.queue = queue;
  try {
    await load(number, sentence);
  } catch (error) {
    state.queue = before.queue;
    if (error.isStopped) throw error;
    trail.places.splice(at, 1);
    trail.at -= Number(at <= before.at);
    return false;
  }
  trail.at = at;
  byId("desk").scrollTop = 0;
  focusCursor();
  announce(state.document.name);
  return true;
}

async function askQueue(after) {
  if (state.queue === "search") {
    const hit = await hitAfter(after);
    if (hit) return open(hit.document, hit.sentence);
    return showEmpty({ title: "That was the last result", text: "Search again, or choose a queue above." });
  }
  const answer = await ask("next", { queue: state.queue, after, seen: [...seen] });
  return answer.document === null ? showEmpty(answer) : open(answer.document);
}

export async function goOn() {
  const left = state.document;
  if (left?.failure) return;
  const isRevisit = left && trail.at + 1 < trail.places.length && (await revisit(trail.at + 1));
  if (!isRevisit) await askQueue(left?.number ?? null);
  await refresh();
  const unread = left?.sentences.filter(({ labels }) => labels === null).length;
  if (unread && left.blind !== "settle" && left.sentences.some(({ isTouched, labels }) => isTouched && labels)) {
    notify(
      `“${left.name}” does not count as coded yet, with ${counted(unread, "sentence")} unread. ` +
        "If nothing applies there, go back with ← and choose “Nothing more”.",
    );
  }
  if (state.batch.size >= state.batchSize && state.document) {
    rest("Time for a break?", `You have coded ${counted(state.batch.size, "document")}, and all of it is saved.`);
    state.batch.clear();
    remember();
    drawProgress();
  }
}

export async function goBack() {
  while (trail.at - Number(Boolean(state.document)) >= 0) {
    if (await revisit(trail.at - Number(Boolean(state.document)))) return drawProgress();
  }
  const canAsk = state.document && state.queue !== "sample";
  const { document: number = null } = canAsk ? await ask("previous", { document: state.document.number }) : {};
  if (number === null) return announce("There is no earlier document");
  trail.places.unshift({ number, queue: "order" });
  trail.at += 1;
  await revisit(0);
}

export async function enterQueue(queue) {
  Object.assign(state, { queue, document: null });
  seen = new Set();
  await goOn();
}

export async function refresh() {
  state.status = await ask("status");
  setLabels(state.status.labels);
  drawLabels();
  drawProgress();
  if (state.status.model.can_suggest && state.document?.lacksSuggestions) suggest(state.document);
}

// After a change to the codebook or the sample, made here or in another tab.
export const catchUp = () =>
  travel(() => refresh().then(() => state.document?.layout < state.status.layout && reopen()));

export async function keepUp() {
  try {
    await refresh();
    if (isStopped && byId("saved").textContent !== "Not saved") notify("");
    isStopped = false;
    if (state.document?.layout < state.status.layout) await catchUp();
    if (isWaiting && !isBusy()) await travel(goOn);
  } catch (error) {
    if (!isStopped && !byId("notice").textContent.includes(error.message)) notify(error.message);
    isStopped = true;
  }
  setTimeout(keepUp, 1000);
}
