// What this tab knows, and how it asks the server.

import { hueAt } from "../dom.js";
import { post } from "../requests.js";

export const state = {
  coder: "",
  queue: "order",
  labels: [],
  shortcuts: [], // the keys that a label may have
  document: null,
  position: 0,
  batchSize: 10,
  batch: new Set(), // documents finished since the last break
  undoable: [],
  redoable: [],
  status: null,
};

export const ask = (path, body = {}) => post(path, { coder: state.coder, ...body });

// In the codebook's order, with each label's children just below it.
export function setLabels(labels) {
  const hued = labels.map((label, place) => ({ ...label, hue: hueAt(place) }));
  const under = (parent, depth) =>
    hued
      .filter((label) => label.parent === parent)
      .flatMap((label) => [{ ...label, depth }, ...under(label.key, depth + 1)]);
  state.labels = under(null, 0);
}

export const labelOf = (key) => state.labels.find((label) => label.key === key) ?? { key, name: key, hue: 0 };
export const namesOf = (keys) => keys.map((key) => labelOf(key).name).join(", ");
export const keyName = (shortcut) => (/[A-Z]/.test(shortcut) ? `⇧${shortcut}` : shortcut.toUpperCase());
export const current = () => state.document?.sentences[state.position];

// What Enter would add. A sentence that was coded when its document opened gets no suggestions, so Enter can't change it.
export function pending(sentence) {
  if (sentence.disputed.length) return sentence.disputed;
  if (sentence.wasRead && sentence.labels !== null) return [];
  return sentence.suggested.filter((key) => !sentence.labels?.includes(key) && !sentence.rejected.includes(key));
}

// The labels that a dashed chip proposes: those pending, and those that the model thinks a coder missed.
export const offered = (sentence) => [
  ...new Set([...pending(sentence), ...sentence.doubts.filter((key) => !sentence.labels?.includes(key))]),
];

export function needsDecision(sentence) {
  if (state.queue === "settle") return sentence.disputed.length > 0;
  if (state.queue === "catch-up") return sentence.unknown.length > 0;
  return sentence.labels === null || sentence.doubts.length > 0 || (state.queue === "changed" && sentence.was !== null);
}

// What this tab keeps over a reload or a visit to the overview.
const KEPT = `coding ${location.pathname}`;
export const remembered = () => JSON.parse(sessionStorage.getItem(KEPT)) ?? {};
export const remember = (coder = state.coder) =>
  sessionStorage.setItem(KEPT, JSON.stringify({ coder, batch: [...state.batch] }));
