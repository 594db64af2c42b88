// The marked words of a sentence. Offsets count code points, as the server's do, not UTF-16 units.

import { make } from "../dom.js";
import { labelOf, pending } from "./state.js";

// A person's spans, then the model's regions for each shown label that has none.
export function regionsOf(sentence) {
  const shown = [...(sentence.labels ?? []), ...pending(sentence)];
  const own = sentence.spans.map((span) => ({ ...span, own: true }));
  const isUnmarked = (key) => shown.includes(key) && !own.some((span) => span.label === key);
  return [...own, ...sentence.regions.filter((region) => isUnmarked(region.label))];
}

export function drawText(text, regions) {
  const letters = Array.from(text);
  const cuts = [...new Set([0, letters.length, ...regions.flatMap(({ start, end }) => [start, end])])];
  cuts.sort((a, b) => a - b);
  return cuts.flatMap((cut, place) => {
    const nodes = [];
    regions.forEach((region, number) => {
      for (const side of ["start", "end"].filter((side) => region[side] === cut)) {
        const hue = labelOf(region.label).hue;
        nodes.push(make("span", { class: "handle", hue, "data-region": number, "data-side": side }));
      }
    });
    if (place + 1 === cuts.length) return nodes;
    let piece = letters.slice(cut, cuts[place + 1]).join("");
    for (const region of regions.filter(({ start, end }) => start <= cut && cut < end)) {
      const { hue, name } = labelOf(region.label);
      piece = make("mark", { class: region.own ? "own" : "", hue, title: name }, piece);
    }
    return [...nodes, piece];
  });
}

function offsetIn(element, node, offset) {
  const before = new Range();
  before.selectNodeContents(element);
  const side = before.comparePoint(node, offset);
  if (side < 0) return 0;
  if (side === 0) before.setEnd(node, offset);
  return Array.from(before.toString()).length;
}

// The whole words that a stretch touches, or null if there are none.
export function wholeWords(text, start, end) {
  let found = null;
  let at = 0;
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)) {
    const after = at + Array.from(segment).length;
    if (start < end && after > start && at < end && segment.trim()) found = { start: found?.start ?? at, end: after };
    at = after;
  }
  return found;
}

export function selectedWords(element, text) {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const start = offsetIn(element, range.startContainer, range.startOffset);
  return wholeWords(text, start, offsetIn(element, range.endContainer, range.endOffset));
}

function offsetAt(element, x, y) {
  const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
  const node = caret?.offsetNode ?? caret?.startContainer;
  return node && element.contains(node) ? offsetIn(element, node, caret.offset ?? caret.startOffset) : null;
}

// Follows a drag of one end of a region, then calls `done` with the region and its new place, or null.
export function drag(press, sentence, done) {
  press.preventDefault();
  const element = press.target.closest(".text");
  const { region: number, side } = press.target.dataset;
  const regions = regionsOf(sentence);
  const region = regions[number];
  const { top, bottom } = press.target.getBoundingClientRect();
  const belowLine = press.clientY - (top + bottom) / 2;
  const listening = new AbortController();
  let moved = region;
  document.body.classList.add("dragging");
  const follow = (event) => {
    const offset = offsetAt(element, event.clientX, event.clientY - belowLine);
    if (offset === null || (moved === region && offset === region[side])) return;
    const { start, end } = { ...region, [side]: offset };
    moved = wholeWords(sentence.text, start, end);
    const shown = regions.flatMap((each) => (each !== region ? each : moved ? { ...each, ...moved, own: true } : []));
    element.replaceChildren(...drawText(sentence.text, shown));
  };
  const stop = () => {
    listening.abort();
    document.body.classList.remove("dragging");
    if (moved !== region) done(region, moved);
  };
  addEventListener("pointermove", follow, { signal: listening.signal });
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, stop, { signal: listening.signal });
}
