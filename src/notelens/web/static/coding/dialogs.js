// Search, export, the reasons for a suggestion, and the model's accuracy.

import { byId, counted, fill, make, notify, onSubmit, openDialog, percent } from "../dom.js";
import { settled } from "./saving.js";
import { ask, current, labelOf, state } from "./state.js";
import { open, travel } from "./travel.js";

const searchForm = byId("search").querySelector("form");

export function search() {
  const { label, text } = searchForm.elements;
  const before = label.value;
  fill(label, [new Option("Any", ""), ...state.labels.map(({ name, key }) => new Option(name, key))]);
  if (state.labels.some(({ key }) => key === before)) label.value = before;
  openDialog("search");
  text.select();
}

onSubmit(searchForm, async ({ text, status, label }) => {
  await settled();
  const found = await ask("search", { text: text.value, status: status.value, label: label.value || null });
  const visit = (hit) => {
    byId("search").close();
    Object.assign(state, { queue: "search", results: found.hits });
    travel(() => open(hit.document, hit.sentence));
  };
  const item = (hit) => {
    const facts = [hit.name, ...(hit.labels ?? []).map((key) => labelOf(key).name)].join("  ·  ");
    const parts = [make("span", { dir: "auto" }, hit.text), make("small", {}, facts)];
    return make("li", {}, make("button", { onclick: () => visit(hit) }, parts));
  };
  const shown = found.documents > found.hits.length ? ` The first ${found.hits.length} are listed.` : "";
  byId("search-count").textContent =
    `${counted(found.sentences, "sentence")} in ${counted(found.documents, "document")}.${shown}`;
  fill(byId("search-list"), found.hits.map(item));
  byId("search-list").querySelector("button")?.focus();
});

byId("search-list").onkeydown = (event) => {
  const item = event.target.closest("li");
  const neighbour = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
  if (!neighbour) return;
  event.preventDefault();
  neighbour.firstElementChild.focus();
};

export function exportFile() {
  byId("export-result").textContent = "";
  openDialog("export");
}

onSubmit(byId("export").querySelector("form"), async ({ format, coded }) => {
  byId("export-result").textContent = "Writing…";
  let result = "";
  try {
    await settled();
    result = `Saved as ${(await ask("export", { suffix: format.value, only_coded: coded.checked })).path}`;
  } finally {
    byId("export-result").textContent = result;
  }
});

function reason({ key, score, suggested, features }) {
  const { name, hue, definition } = labelOf(key);
  const verdict = `${suggested ? "Suggested" : "Not suggested"} · score ${percent(score)} of 100`;
  const kinds = Object.entries(features).flatMap(([kind, names]) => [
    make("dt", { class: "quiet" }, kind),
    make("dd", {}, names.map((each) => make("bdi", {}, each))),
  ]);
  return make(
    "section",
    { hue },
    make("div", { class: "split" }, make("h3", { dir: "auto" }, name), make("span", { class: "quiet" }, verdict)),
    definition && make("p", { class: "quiet", dir: "auto" }, definition),
    kinds.length ? make("dl", {}, kinds) : make("p", {}, "Nothing in the wording counts for it."),
  );
}

export async function why() {
  if (state.document.blind) return;
  const { sentence, text, labels, doubts } = current();
  try {
    const also = [...(labels ?? []), ...doubts];
    const { reasons } = await ask("why", { document: state.document.number, sentence, also });
    byId("why-text").textContent = text;
    fill(byId("why-list"), reasons.map(reason));
    if (!document.querySelector("dialog[open]")) openDialog("why");
  } catch (error) {
    notify(error.message);
  }
}

export function model() {
  const row = ({ key, name }) => {
    const { examples = 0, precision, recall, f1, verdict, source } = state.status.model.labels[key] ?? {};
    const cells = [String(examples), percent(precision), percent(recall), percent(f1), verdict ?? "–", source ?? "–"];
    return make("tr", {}, make("th", { scope: "row" }, make("bdi", {}, name)), cells.map((cell) => make("td", {}, cell)));
  };
  fill(byId("model-rows"), state.labels.map(row));
  openDialog("model");
}
