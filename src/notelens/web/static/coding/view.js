// Drawing the document from the state.

import { byId, counted, fill, make } from "../dom.js";
import { drawText, regionsOf } from "./regions.js";
import { current, labelOf, namesOf, offered, pending, state } from "./state.js";

const QUEUE_NOTES = {
  order: "Documents in their own order.",
  sample: "A random sample. Suggestions are hidden, so that they can’t sway you. Try not to skip any.",
  informative: "Documents that the model is unsure of, with extra weight on rare labels.",
  miscoded: "The model doubts a label here, and may well be wrong. Enter keeps your coding; a label’s key changes it.",
  search: "The documents that your search found.",
  double: "Someone else has coded this document. Their labels and the suggestions are hidden.",
  settle:
    "Take one coder’s labels, or accept or reject each dashed one. The coders’ own labels and their agreement stay as they are.",
  "catch-up": "This was coded before some labels existed. Add those that apply, and press Enter on each sentence.",
  changed: "The text has changed under this coding. Enter keeps the labels; a label’s key changes them.",
};
const BLIND_NOTES = {
  sample: "This document is in the random sample, so suggestions are hidden.",
  coded: QUEUE_NOTES.double,
};
const LEAST_SEEN = 20; // pixels of a sentence, about a line

export const rowAt = (position) => byId("sentences").children[position];

// `kind` is "accepted", "doubted" or "suggested". The commands of its buttons are the page's, unless `onDrop` is given.
export function chip(key, kind, onDrop) {
  const { name, hue, definition } = labelOf(key);
  const button = (verb, properties, ...children) =>
    make(
      "button",
      { tabindex: onDrop ? 0 : -1, "data-label": key, "aria-label": `${verb} ${name}`, ...properties },
      ...children,
    );
  const face = make("bdi", {}, name);
  const isOffer = kind === "suggested";
  const dropping = onDrop ? { onclick: onDrop } : { "data-command": isOffer ? "reject" : "drop" };
  return make(
    "span",
    { class: `chip ${kind}`, hue, title: definition ?? "" },
    isOffer
      ? button("Accept", { "data-command": "toggle" }, face, "?")
      : make("span", {}, face, kind === "doubted" && " (doubted)"),
    button(isOffer ? "Reject" : "Remove", { class: "drop", ...dropping }, "×"),
  );
}

export const voteText = ({ coder, labels }) => `${coder ?? "The input"}: ${namesOf(labels) || "nothing applies"}`;
const memo = ({ author, text }) => make("p", { class: "memo", dir: "auto" }, make("bdi", {}, `${author}: `), text);

// The old text, with the stretch that differs struck out and the new one beside it.
function difference(was, text) {
  const [old, now] = [was, text].map((each) => each.trim().split(/\s+/));
  const shared = (one, other) => [...one, null].findIndex((word, at) => word !== other[at]);
  const start = shared(old, now);
  const end = shared(old.slice(start).reverse(), now.slice(start).reverse());
  const stretch = (tag, words) =>
    start < words.length - end && make(tag, {}, words.slice(start, words.length - end).join(" "));
  const parts = [
    old.slice(0, start).join(" "),
    stretch("del", old),
    stretch("ins", now),
    old.slice(old.length - end).join(" "),
  ];
  return parts.filter(Boolean).flatMap((part) => [" ", part]);
}

function remarks({ text, unknown, was, memos, votes, disputed, is_settled: isSettled }) {
  const vote = (each, place) =>
    make("button", { "data-command": "takeVote", "data-label": place, title: "Settle it so" }, voteText(each));
  return [
    votes && (disputed.length > 0 || isSettled) && make("div", { class: "votes" }, votes.map(vote)),
    was !== null && make("p", { dir: "auto" }, "Since it was coded:", difference(was, text)),
    unknown.length > 0 && make("p", {}, `Not yet checked for ${namesOf(unknown)}`),
    ...memos.map(memo),
  ].filter(Boolean);
}

function stateOf(sentence) {
  if (sentence.unsaved.length) return ["Not saved yet", "…"];
  if (sentence.disputed.length) return ["Disputed", "≠"];
  return sentence.labels === null ? ["Unread", "○"] : ["Coded", "✓"];
}

export function drawRow(position) {
  const sentence = state.document.sentences[position];
  const labels = sentence.labels ?? [];
  const [stateName, sign] = stateOf(sentence);
  const row = rowAt(position);
  const notes = remarks(sentence);
  const hadFocus = row.contains(document.activeElement);
  row.classList.toggle("read", stateName === "Coded");
  row.querySelector(".state").ariaLabel = stateName;
  row.querySelector(".state").textContent = sign;
  // The text is left alone where it looks the same, so that a save or a late suggestion can't drop a selection.
  const regions = regionsOf(sentence);
  const text = row.querySelector(".text");
  const shows = JSON.stringify(regions);
  if (text.shows !== shows) text.replaceChildren(...drawText(sentence.text, regions));
  text.shows = shows;
  fill(row.querySelector(".chips"), [
    ...(sentence.labels && !labels.length && !sentence.disputed.length ? [make("small", {}, "nothing applies")] : []),
    ...labels.map((key) => chip(key, sentence.doubts.includes(key) ? "doubted" : "accepted")),
    ...offered(sentence).map((key) => chip(key, "suggested")),
  ]);
  fill(row.querySelector(".remarks"), notes);
  if (hadFocus) row.focus({ preventScroll: true });
}

export function drawDocument() {
  const shown = state.document;
  byId("document").hidden = !shown;
  byId("empty").hidden = Boolean(shown);
  byId("empty-draw").hidden = state.queue !== "sample";
  byId("absent").hidden = !shown?.is_absent;
  const sentences = shown?.sentences ?? [];
  const row = (_, at) =>
    make(
      "li",
      { class: "sentence", tabindex: -1, "data-at": at },
      make("span", { class: "state", role: "img" }),
      make("p", { class: "text", dir: "auto" }),
      make("div", { class: "chips" }),
      make("div", { class: "remarks" }),
    );
  fill(byId("sentences"), sentences.map(row));
  sentences.forEach((_, position) => drawRow(position));
  fill(byId("document-memos"), (shown?.memos ?? []).map(memo));
  byId("document-name").textContent = shown?.name ?? "";
  byId("document-facts").textContent = [counted(sentences.length, "sentence"), ...(shown?.facts ?? [])].join("  ·  ");
  drawCursor();
}

function drawQueue() {
  for (const button of document.querySelectorAll("[data-queue]")) {
    button.ariaCurrent = button.dataset.queue === state.queue ? "true" : null;
  }
  const shown = state.document;
  const isExplained = ["sample", "catch-up", "changed"].includes(state.queue);
  const note = shown?.problem ? `No suggestions. ${shown.problem}` : !isExplained && BLIND_NOTES[shown?.blind];
  byId("queue-note").textContent = shown && !shown.is_absent ? note || QUEUE_NOTES[state.queue] : "";
}

export function drawCursor() {
  const sentence = current();
  const before = byId("sentences").querySelector("[aria-current]");
  if (before) Object.assign(before, { ariaCurrent: null, tabIndex: -1 });
  if (sentence) Object.assign(rowAt(state.position), { ariaCurrent: "true", tabIndex: 0 });
  for (const button of byId("labels").querySelectorAll("button")) {
    button.ariaPressed = String(Boolean(sentence?.labels?.includes(button.dataset.label)));
  }
  const possible = {
    reject: sentence && offered(sentence).length,
    finish: sentence && state.queue !== "settle",
    why: sentence && !state.document.blind,
    undo: true,
    redo: state.redoable.length,
    more: true,
  };
  // Not `disabled`, which would drop the focus.
  for (const button of byId("actions").children) {
    const { command } = button.dataset;
    button.ariaDisabled = String(!(command in possible ? possible[command] : sentence));
  }
  const hasOffers = sentence && pending(sentence).length > 0;
  byId("accept-text").textContent = hasOffers ? "Accept, next" : sentence?.labels ? "Keep, next" : "No label, next";
  byId("nothing-text").textContent = state.queue === "catch-up" ? "No new label" : "Nothing applies";
  drawQueue();
}

export function isCursorInView() {
  const row = rowAt(state.position).querySelector(".text").getBoundingClientRect();
  const desk = byId("desk").getBoundingClientRect();
  return Math.min(row.bottom, desk.bottom) - Math.max(row.top, desk.top) >= Math.min(LEAST_SEEN, row.height);
}

// Shows the current sentence. It gets the focus too, unless the keyboard is on a button that acts on it.
export function focusCursor() {
  const target = current() ? rowAt(state.position) : byId("empty-title");
  const isElsewhere = document.querySelector("dialog[open]") || document.activeElement.closest("#actions, aside");
  if (!isElsewhere) target.focus({ preventScroll: true });
  const isTall = target.offsetHeight > 0.6 * byId("desk").clientHeight;
  target.scrollIntoView({ block: isTall ? "start" : "nearest" });
}
