// What this tab knows, and how it asks the server.

import { post } from "../requests.js";

export const state = {
  coder: "",
  queue: "order",
  labels: [],
  document: null,
  position: 0,
  batchSize: 10,
  batch: new Set(), // documents finished since the last break
  undoable: [],
  results: [], // the documents that the last search found
  status: null,
};

// The keys that no command uses.
const SHORTCUTS = [..."123456789abcdefghimopqrstuvy"];

export function setLabels(labels) {
  state.labels = labels.map((label, place) => ({
    ...label,
    shortcut: SHORTCUTS[place],
    hue: (place * 137.5 + 250) % 360,
  }));
}

export const labelOf = (key) => state.labels.find((label) => label.key === key) ?? { key, name: key, hue: 0 };
export const current = () => state.document?.sentences[state.position];

// A sentence that was already coded when its document opened gets no suggestions, so Enter can't change it.
export function pending(sentence) {
  if (sentence.wasRead && sentence.labels !== null) return [];
  return sentence.suggested.filter((key) => !sentence.labels?.includes(key) && !sentence.rejected.includes(key));
}

// The labels that a dashed chip proposes: suggestions, and those that the model thinks a coder missed.
export const offered = (sentence) => [
  ...new Set([...pending(sentence), ...sentence.doubts.filter((key) => !sentence.labels?.includes(key))]),
];

export const needsDecision = (sentence) => sentence.labels === null || sentence.doubts.length > 0;

export const ask = (path, body = {}) => post(path, { coder: state.coder, ...body });
