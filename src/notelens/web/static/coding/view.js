// Drawing the document and the side panel from the state.

import { byId, counted, fill, make, percent } from "../dom.js";
import { drawText, regionsOf } from "./regions.js";
import { current, labelOf, offered, pending, state } from "./state.js";

const QUEUE_NOTES = {
  order: "Documents in their own order.",
  sample: "A random sample. Suggestions are hidden, so that they can’t sway you. Try not to skip any.",
  informative: "Documents that the model is unsure of, with extra weight on rare labels.",
  miscoded: "The model doubts a label here, and may well be wrong. Enter keeps your coding; a label’s key changes it.",
  search: "The documents that your search found.",
};
const BLIND_NOTES = {
  sample: "This document is in the random sample, so suggestions are hidden.",
  coded: "Someone else has coded this document. Their labels and the suggestions are hidden.",
};

export const rowAt = (position) => byId("sentences").children[position];

function chip(key, kind) {
  const { name, hue, definition } = labelOf(key);
  const button = (verb, properties, ...children) =>
    make("button", { tabindex: -1, "data-label": key, "aria-label": `${verb} ${name}`, ...properties }, ...children);
  const face = make("bdi", {}, name);
  const isOffer = kind === "suggested";
  return make(
    "span",
    { class: `chip ${kind}`, hue, title: definition ?? "" },
    isOffer
      ? button("Accept the suggestion", { "data-command": "toggle" }, face, "?")
      : make("span", {}, face, kind === "doubted" && " (doubted)"),
    button(isOffer ? "Reject" : "Remove", { class: "drop", "data-command": isOffer ? "reject" : "toggle" }, "×"),
  );
}

function rowParts(sentence) {
  const labels = sentence.labels ?? [];
  const isRead = sentence.labels !== null;
  return [
    make("span", { class: "state", role: "img", "aria-label": isRead ? "Coded" : "Unread" }, isRead ? "✓" : "○"),
    make("p", { class: "text", dir: "auto" }, drawText(sentence.text, regionsOf(sentence))),
    make(
      "div",
      { class: "chips" },
      isRead && !labels.length && make("small", {}, "nothing applies"),
      labels.map((key) => chip(key, sentence.doubts.includes(key) ? "doubted" : "accepted")),
      offered(sentence).map((key) => chip(key, "suggested")),
    ),
  ];
}

export function drawRow(position) {
  const sentence = state.document.sentences[position];
  rowAt(position).classList.toggle("read", sentence.labels !== null);
  rowAt(position).replaceChildren(...rowParts(sentence));
}

export function drawDocument() {
  const shown = state.document;
  for (const button of document.querySelectorAll("[data-queue]")) {
    button.ariaCurrent = button.dataset.queue === state.queue ? "true" : null;
  }
  const blindNote = state.queue !== "sample" && BLIND_NOTES[shown?.blind];
  byId("queue-note").textContent = shown ? blindNote || QUEUE_NOTES[state.queue] : "";
  byId("document").hidden = !shown;
  byId("empty").hidden = Boolean(shown);
  const sentences = shown?.sentences ?? [];
  fill(byId("sentences"), sentences.map((_, at) => make("li", { class: "sentence", tabindex: -1, "data-at": at })));
  sentences.forEach((_, position) => drawRow(position));
  byId("document-name").textContent = shown?.name ?? "";
  byId("document-facts").textContent = [counted(sentences.length, "sentence"), ...(shown?.facts ?? [])].join("  ·  ");
  drawCursor();
}

export function drawCursor() {
  const sentence = current();
  const before = byId("sentences").querySelector("[aria-current]");
  if (before) Object.assign(before, { ariaCurrent: null, tabIndex: -1 });
  if (sentence) Object.assign(rowAt(state.position), { ariaCurrent: "true", tabIndex: 0 });
  for (const button of byId("labels").querySelectorAll("button")) {
    button.ariaPressed = String(Boolean(sentence?.labels?.includes(button.dataset.label)));
  }
  const hasOffers = sentence && pending(sentence).length > 0;
  const possible = {
    reject: sentence && offered(sentence).length,
    why: sentence && !state.document.blind,
    undo: true,
    help: true,
  };
  for (const button of byId("actions").children) {
    const { command } = button.dataset;
    button.disabled = !(command in possible ? possible[command] : sentence);
  }
  byId("accept-text").textContent = hasOffers ? "Accept, next" : sentence?.labels ? "Keep, next" : "No label, next";
}

export function focusCursor() {
  if (document.querySelector("dialog[open]")) return;
  const target = current() ? rowAt(state.position) : byId("empty-title");
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "nearest" });
}

export function drawLabels() {
  const item = ({ key, name, hue, shortcut, definition }) => {
    const card = state.status.model.labels[key] ?? {};
    const f1 = card.is_too_few ? null : card.f1;
    const figure = card.is_too_few && card.examples ? "too few" : percent(f1);
    const button = make(
      "button",
      { hue, title: definition, "data-command": "toggle", "data-label": key },
      make("kbd", {}, shortcut?.toUpperCase()),
      make("bdi", {}, name),
      f1 != null && make("progress", { value: f1, "aria-hidden": true }),
      make("span", { class: "figure" }, f1 != null && make("span", { class: "unseen" }, "F1 "), figure),
    );
    return make("li", {}, button);
  };
  fill(byId("labels"), state.labels.map(item));
  drawCursor();
}

export function drawProgress() {
  const { progress, model } = state.status;
  const part = (done, total) => `${done.toLocaleString("en")} of ${counted(total, "document")}`;
  Object.assign(byId("batch"), { max: state.batchSize, value: state.batch.size });
  byId("batch-text").textContent = `${state.batch.size} of ${state.batchSize} in this batch`;
  byId("coder-name").textContent = state.coder;
  byId("coded-text").textContent =
    state.queue === "sample" && progress.sampled
      ? `${part(progress.sampled_coded, progress.sampled)} in the sample coded`
      : `${part(progress.coded, progress.documents)} coded`;
  byId("model-text").textContent = model.summary;
}
