// What a coder can decide. A suggestion becomes a label only through `accept` or `toggle`.

import { announce, byId } from "../dom.js";
import { selectedWords } from "./regions.js";
import { save } from "./saving.js";
import { ask, current, labelOf, needsDecision, offered, pending, state } from "./state.js";
import { goOn, open, refresh, travel } from "./travel.js";
import { drawCursor, drawRow, focusCursor, rowAt } from "./view.js";

const without = (keys, key) => keys.filter((each) => each !== key);

function showWhatIsSaved(shown) {
  state.batch.delete(shown.number);
  travel(() => open(shown.number, current()?.sentence));
}

// Applies `change` to the sentences at `positions`, as one step that can be undone.
function decide(positions, change) {
  const shown = state.document;
  if (shown.hasFailed) return showWhatIsSaved(shown);
  const sentences = positions.map((position) => shown.sentences[position]);
  for (const sentence of sentences) {
    Object.assign(sentence, { doubts: [], isTouched: true }, change(sentence));
    sentence.spans = sentence.spans.filter((span) => sentence.labels?.includes(span.label));
  }
  if (shown.sentences.some(needsDecision)) state.batch.delete(shown.number);
  else if (!shown.wasFinished) state.batch.add(shown.number);
  save(shown, sentences, showWhatIsSaved);
  positions.forEach(drawRow);
  drawCursor();
}

const decideHere = (change) => decide([state.position], change);

export function point(position) {
  state.position = Math.max(0, Math.min(position, state.document.sentences.length - 1));
  drawCursor();
}

export function moveTo(position) {
  point(position);
  focusCursor();
}

function moveOn() {
  const { sentences, wasFinished } = state.document;
  const later = sentences.findIndex((sentence, at) => at > state.position && needsDecision(sentence));
  const next = later >= 0 ? later : sentences.findIndex(needsDecision);
  if (next >= 0) moveTo(next);
  else if (wasFinished && state.position + 1 < sentences.length) moveTo(state.position + 1);
  else travel(goOn);
}

export function accept() {
  if (needsDecision(current()) || pending(current()).length) {
    decideHere((sentence) => ({ labels: [...(sentence.labels ?? []), ...pending(sentence)] }));
  }
  moveOn();
}

const noLabel = (sentence) => ({ labels: [], rejected: [...sentence.rejected, ...pending(sentence), ...(sentence.labels ?? [])] });

export function nothing() {
  decideHere(noLabel);
  moveOn();
}

export function finish() {
  const unread = state.document.sentences.flatMap((sentence, at) => (sentence.labels === null ? at : []));
  if (unread.length) decide(unread, noLabel);
  travel(goOn);
}

export function reject(key = offered(current())[0]) {
  if (key === undefined) return;
  decideHere((sentence) => ({
    rejected: [...sentence.rejected, key],
    labels: sentence.labels ?? (pending(sentence).length > 1 ? null : []),
    doubts: without(sentence.doubts, key),
  }));
  announce(`Rejected ${labelOf(key).name}`);
}

export function unread() {
  if (current().labels !== null || current().rejected.length) decideHere(() => ({ labels: null, rejected: [] }));
}

function withLabel(sentence, key) {
  return { labels: [...without(sentence.labels ?? [], key), key], rejected: without(sentence.rejected, key) };
}

// Puts a span in place of `replaced`, and of the label's spans that it overlaps.
function mark(key, words, replaced) {
  const isReplaced = (span) =>
    span.label === key && [words, replaced].some((other) => other && span.start < other.end && other.start < span.end);
  decideHere((sentence) => ({
    ...(words && withLabel(sentence, key)),
    spans: [...sentence.spans.filter((span) => !isReplaced(span)), ...(words ? [{ ...words, label: key }] : [])],
    regions: sentence.regions.filter((region) => !isReplaced(region)),
  }));
}

export const adjust = (region, words) => mark(region.label, words, region);
export const selection = () => selectedWords(rowAt(state.position).querySelector(".text"), current().text);

export function toggle(key, words = selection()) {
  const isRemoval = !words && current().labels?.includes(key);
  if (words) mark(key, words);
  else {
    decideHere((sentence) => ({
      ...(isRemoval
        ? { labels: without(sentence.labels, key), rejected: [...sentence.rejected, key] }
        : withLabel(sentence, key)),
      doubts: without(sentence.doubts, key),
    }));
  }
  getSelection().removeAllRanges();
  announce(`${isRemoval ? "Removed" : "Added"} ${labelOf(key).name}`);
  focusCursor();
}

export function undo() {
  travel(async () => {
    const action = state.undoable.pop();
    if (!action) return announce("There is nothing to undo");
    try {
      await ask("undo", { action: action.id });
      byId("saved").textContent = "Undone";
    } finally {
      state.batch.delete(action.document);
      if (action.queue !== "search" || state.results.length) state.queue = action.queue;
      await open(action.document, action.sentence);
      await refresh();
    }
  });
}
