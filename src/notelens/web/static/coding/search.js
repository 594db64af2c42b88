// Searching, and the list of what was found, in which labels can be changed.

import { byId, counted, fill, make, onSubmit, openDialog } from "../dom.js";
import { find, findMore, results } from "./results.js";
import { asDecision, save, settled } from "./saving.js";
import { current, state } from "./state.js";
import { open, refresh, reopen, travel } from "./travel.js";
import { step } from "./undoing.js";
import { chip, voteText } from "./view.js";

const form = byId("search").querySelector("form");
const list = byId("search-list");
const complain = (error) => (form.querySelector(".problem").textContent = error.message);
let documents = new Map(); // by number, with the versions that saving needs
let changes = []; // made in this list, each as a way to show it undone

export function search() {
  const { label, text } = form.elements;
  const before = label.value;
  fill(label, [new Option("Any", ""), ...state.labels.map(({ name, key }) => new Option(name, key))]);
  if (state.labels.some(({ key }) => key === before)) label.value = before;
  // An earlier list may no longer be what is saved.
  fill(list, []);
  byId("search-count").textContent = "";
  byId("search-more").hidden = byId("search-undo").hidden = true;
  openDialog("search");
  text.select();
}

export function listLabel(key = current()?.labels?.[0] ?? state.labels[0]?.key) {
  search();
  form.reset();
  form.elements.label.value = key;
  form.requestSubmit();
}

function marked({ text, marks }) {
  const letters = Array.from(text);
  const piece = (start, end) => letters.slice(start, end).join("");
  const before = (place) => marks[place - 1]?.end ?? 0;
  const found = marks.flatMap(({ start, end }, place) => [
    piece(before(place), start),
    make("mark", { class: "found" }, piece(start, end)),
  ]);
  return [...found, piece(before(marks.length))];
}

function visit(hit) {
  byId("search").close();
  travel(() => {
    state.queue = "search";
    return open(hit.document, hit.sentence);
  });
}

async function recode(hit, row, key) {
  const isRemoval = hit.labels.includes(key);
  const labels = isRemoval ? hit.labels.filter((each) => each !== key) : [...hit.labels, key];
  const decision = asDecision({ ...hit, labels, rejected: isRemoval ? [...hit.rejected, key] : hit.rejected });
  const before = { ...hit };
  row.inert = true;
  try {
    await save("decide", documents.get(hit.document), { decisions: [decision] }, "search");
    Object.assign(hit, decision, { unknown: hit.unknown.filter((each) => each !== key) });
    changes.push(() => draw(Object.assign(hit, before), row));
    byId("search-undo").hidden = false;
  } catch (error) {
    complain(error);
  }
  row.inert = false;
  draw(hit, row).querySelector("select").focus();
}

function adder(hit, row) {
  const select = make("select", { "aria-label": "Label to add" }, new Option("Add a label…", ""));
  const add = make("button", { hidden: "", onclick: () => recode(hit, row, select.value) }, "Add");
  const others = state.labels.filter(({ key }) => !hit.labels.includes(key));
  select.append(...others.map(({ name, key }) => new Option(name, key)));
  // Choosing saves nothing, since arrow keys pass through every label on the way.
  select.onchange = () => (add.hidden = !select.value);
  return [select, add];
}

function draw(hit, row = make("li")) {
  const coding = hit.labels && [
    ...hit.labels.map((key) => chip(key, "accepted", () => recode(hit, row, key))),
    ...adder(hit, row),
  ];
  const facts = [hit.name, ...hit.votes.map(voteText)].join("  ·  ");
  row.replaceChildren(
    make(
      "button",
      { class: "hit", onclick: () => visit(hit) },
      make("span", { dir: "auto" }, marked(hit)),
      make("small", {}, facts),
    ),
    make("div", { class: "chips" }, coding),
  );
  return row;
}

function show(hits) {
  for (const { document: number, name, version } of hits)
    documents.set(number, Object.assign(documents.get(number) ?? {}, { number, name, version }));
  const rows = hits.map((hit) => draw(hit));
  list.append(...rows);
  byId("search-more").hidden = !results.left;
  byId("search-more").textContent = `Show more (${results.left.toLocaleString("en")} left)`;
  rows[0]?.firstElementChild.focus();
}

onSubmit(form, async ({ text, status, label, everyone }) => {
  await settled();
  await find({ text: text.value, status: status.value, label: label.value || null, everyone: everyone.checked });
  const hidden = results.hidden ? ` Other coders gave it to ${results.hidden.toLocaleString("en")} more.` : "";
  byId("search-count").textContent =
    `${counted(results.sentences, "sentence")} in ${counted(results.documents, "document")}.${hidden}`;
  [documents, changes] = [new Map(), []];
  byId("search-undo").hidden = true;
  fill(list, []);
  show(results.hits);
});

byId("search-more").onclick = () => findMore().then(show, complain);

byId("search-undo").onclick = async () => {
  try {
    const action = await step("undo");
    documents.get(action.document).version = action.version;
    changes.pop()().querySelector("select").focus();
    byId("search-undo").hidden = !changes.length;
  } catch (error) {
    complain(new Error(`Could not undo. ${error.message}`));
  }
};

byId("search").addEventListener("close", () => {
  const now = documents.get(state.document?.number);
  if (now?.version > state.document?.version) travel(() => reopen().then(refresh));
});

list.onkeydown = (event) => {
  const item = event.target.matches("select") ? null : event.target.closest("li");
  const neighbour = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
  if (!neighbour) return;
  event.preventDefault();
  neighbour.firstElementChild.focus();
};
