// What a coder can decide. A suggestion becomes a label only through `accept` or `toggle`.

import { announce, notify } from "../dom.js";
import { selectedWords } from "./regions.js";
import { asDecision, save } from "./saving.js";
import { current, labelOf, needsDecision, offered, pending, remember, state } from "./state.js";
import { goOn, reopen, travel } from "./travel.js";
import { drawCursor, drawRow, focusCursor, rowAt } from "./view.js";

const without = (keys, key) => keys.filter((each) => each !== key);

// Applies `change` to the sentences at `positions`, as one step that can be undone.
async function decide(positions, change) {
  const shown = state.document;
  const sentences = positions.map((position) => shown.sentences[position]);
  const redraw = () => {
    if (state.document !== shown) return;
    positions.forEach(drawRow);
    drawCursor();
  };
  for (const sentence of sentences) {
    sentence.unsaved.push({ ...sentence });
    Object.assign(
      sentence,
      { doubts: [], was: null, isTouched: true, is_settled: Boolean(sentence.votes) },
      change(sentence),
    );
    const mayStay = [...(sentence.labels ?? []), ...sentence.disputed];
    sentence.spans = sentence.spans.filter((span) => mayStay.includes(span.label));
  }
  if (shown.sentences.some(needsDecision)) state.batch.delete(shown.number);
  else if (!shown.wasFinished) state.batch.add(shown.number);
  redraw();
  try {
    await save("decide", shown, { decisions: sentences.map(asDecision) });
    for (const sentence of sentences) sentence.unsaved.shift();
    remember();
  } catch (error) {
    goBackToWhatIsSaved(shown, error);
  }
  redraw();
}

// First by what this tab knows, since the server may be gone.
function goBackToWhatIsSaved(shown, error) {
  const first = shown.sentences.findIndex((sentence) => sentence.unsaved.length);
  if (first < 0) return;
  for (const sentence of shown.sentences) Object.assign(sentence, sentence.unsaved[0], { unsaved: [] });
  state.batch.delete(shown.number);
  notify(error.message);
  if (state.document === shown) moveTo(first);
  travel(() => reopen().catch(() => {})).then(() => (shown.failure = null));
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

const ALL_JUDGED = { unknown: [], disputed: [] };

export function accept() {
  const sentence = current();
  const isOpen =
    sentence.labels === null || sentence.unknown.length || sentence.was !== null || pending(sentence).length;
  if (!sentence.is_locked && (isOpen || needsDecision(sentence))) {
    decideHere(() => ({ ...ALL_JUDGED, labels: [...(sentence.labels ?? []), ...pending(sentence)] }));
  }
  moveOn();
}

// While catching up, "nothing" speaks of the new labels alone.
function noLabel(sentence) {
  if (state.queue === "catch-up" && sentence.labels) return ALL_JUDGED;
  return {
    ...ALL_JUDGED,
    labels: [],
    rejected: [...sentence.rejected, ...pending(sentence), ...(sentence.labels ?? [])],
  };
}

export function nothing() {
  decideHere(noLabel);
  moveOn();
}

export function finish() {
  const isLeft = (sentence) => (state.queue === "catch-up" ? needsDecision(sentence) : sentence.labels === null);
  const left = state.document.sentences.flatMap((sentence, at) => (isLeft(sentence) ? at : []));
  if (left.length) decide(left, noLabel);
  travel(goOn);
}

const judging = (sentence, key) => ({
  doubts: without(sentence.doubts, key),
  unknown: without(sentence.unknown, key),
  disputed: without(sentence.disputed, key),
});

export function reject(key = offered(current())[0]) {
  if (key === undefined) return;
  decideHere((sentence) => ({
    ...judging(sentence, key),
    rejected: [...sentence.rejected, key],
    labels: sentence.labels ?? (pending(sentence).length > 1 ? null : []),
  }));
  announce(`Rejected ${labelOf(key).name}`);
}

export function unread() {
  if (current().labels === null && !current().rejected.length) return;
  decideHere(() => ({ ...ALL_JUDGED, labels: null, rejected: [] }));
  announce("Unread again");
  if (state.queue === "settle") travel(reopen);
}

// Settles the sentence as one of its coders had it.
export function takeVote(place) {
  const { labels, spans, unknown } = current().votes[place];
  decideHere((sentence) => ({
    labels: [...new Set([...labels, ...sentence.labels.filter((key) => unknown?.includes(key))])],
    spans: spans ?? sentence.spans,
    disputed: sentence.disputed.filter((key) => unknown?.includes(key)),
  }));
  if (!needsDecision(current())) moveOn();
}

function withLabel(sentence, key) {
  const labels = [...without(sentence.labels ?? [], key), key];
  return { ...judging(sentence, key), labels, rejected: without(sentence.rejected, key) };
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
  else if (!isRemoval) decideHere((sentence) => withLabel(sentence, key));
  else {
    const rejected = [...current().rejected, key];
    decideHere((sentence) => ({ ...judging(sentence, key), labels: without(sentence.labels, key), rejected }));
  }
  getSelection().removeAllRanges();
  announce(`${isRemoval ? "Removed" : "Added"} ${labelOf(key).name}`);
  focusCursor();
}

// A chip's × means the label, whatever words are selected.
export const drop = (key) => toggle(key, null);
