// Drawing the side panel, and the queues' counts.

import { byId, counted, fill, make, percent } from "../dom.js";
import { keyName, state } from "./state.js";
import { drawCursor } from "./view.js";

let drawn = "";

function item({ key, name, hue, shortcut, definition, depth }) {
  const card = state.status.model.labels[key] ?? {};
  const f1 = card.needs ? null : card.f1;
  const isShort = card.needs && card.examples > 0;
  const button = make(
    "button",
    { hue, title: definition, "data-command": "toggle", "data-label": key },
    make("kbd", {}, shortcut && keyName(shortcut)),
    make("bdi", {}, name),
    f1 != null && make("progress", { value: f1, "aria-hidden": true }),
    make(
      "span",
      { class: "figure", title: isShort ? `To be scored, it needs ${card.needs}.` : "" },
      f1 != null && make("span", { class: "unseen" }, "F1 "),
      isShort ? "too few" : percent(f1),
    ),
  );
  button.style.setProperty("--depth", depth);
  return make("li", {}, button);
}

export function drawLabels() {
  const wanted = JSON.stringify([state.labels, state.status.model.labels]);
  if (drawn === wanted) return;
  drawn = wanted;
  const focused = byId("labels").contains(document.activeElement) && document.activeElement.dataset.label;
  fill(byId("labels"), state.labels.map(item));
  [...byId("labels").querySelectorAll("button")].find((button) => button.dataset.label === focused)?.focus();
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
      : `${part(progress.coded, progress.documents)} coded${progress.begun ? `, ${progress.begun} begun` : ""}`;
  byId("empty-draw").textContent = progress.sampled ? "Draw more…" : "Draw a sample…";
  byId("model-text").textContent = model.summary;
  for (const button of document.querySelectorAll("[data-count]")) {
    const count = progress[button.dataset.count];
    button.hidden = !count && button.dataset.queue !== state.queue;
    button.firstElementChild.textContent = count.toLocaleString("en");
  }
}
