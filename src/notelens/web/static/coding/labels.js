// Finding a label by name, reading its definition, and adding, renaming or removing one.

import { selection, toggle } from "./coding.js";
import { byId, fill, make, onSubmit, openDialog } from "../dom.js";
import { ask, current, state } from "./state.js";
import { refresh } from "./travel.js";

const input = byId("finder-text");
const form = byId("editor").querySelector("form");
let choices = [];
let chosen = 0;
let words = null; // selected before the box opened
let edited = null;

function highlight(place) {
  const items = [...byId("finder-list").children];
  chosen = Math.max(0, Math.min(place, items.length - 1));
  items.forEach((item, at) => (item.ariaSelected = String(at === chosen)));
  input.setAttribute("aria-activedescendant", items[chosen].id);
  items[chosen].scrollIntoView({ block: "nearest" });
}

function list() {
  const typed = input.value.trim();
  const place = (label) => label.name.toLowerCase().indexOf(typed.toLowerCase());
  const isExact = (label) => label.name.toLowerCase() === typed.toLowerCase();
  choices = state.labels.filter((label) => place(label) >= 0);
  choices.sort((a, b) => isExact(b) - isExact(a) || place(a) - place(b));
  if (!choices.some(isExact)) choices.push({ name: typed, definition: "", phrases: [] });
  const item = (label, at) =>
    make(
      "li",
      { id: `choice-${at}`, role: "option", onclick: () => highlight(at), ondblclick: choose },
      make("b", { dir: "auto" }, label.key !== undefined ? label.name : typed ? `Add “${typed}”…` : "Add a label…"),
      label.key !== undefined && make("small", { dir: "auto" }, label.definition || "No definition yet."),
    );
  fill(byId("finder-list"), choices.map(item));
  highlight(0);
}

export function find() {
  words = current() ? selection() : null;
  input.value = "";
  openDialog("finder");
  list();
}

function choose() {
  const { key } = choices[chosen];
  if (key === undefined || !current()) return edit();
  byId("finder").close();
  toggle(key, words);
}

function edit() {
  edited = choices[chosen];
  byId("finder").close();
  byId("editor-title").textContent = edited.key === undefined ? "Add a label" : "Edit the label";
  byId("editor-remove").hidden = edited.key === undefined;
  form.elements.label.value = edited.name;
  form.elements.definition.value = edited.definition;
  form.elements.phrases.value = edited.phrases.join("\n");
  openDialog("editor");
}

input.oninput = list;
byId("finder-choose").onclick = choose;
byId("finder-edit").onclick = edit;
byId("finder").onkeydown = (event) => {
  const keys = { ArrowDown: () => highlight(chosen + 1), ArrowUp: () => highlight(chosen - 1), F2: edit };
  if (!event.target.matches("button")) keys.Enter = choose;
  if (!keys[event.key] || event.isComposing) return;
  event.preventDefault();
  keys[event.key]();
};

onSubmit(form, async ({ label, definition, phrases }) => {
  const lines = phrases.value.split("\n").map((line) => line.trim());
  const code = { label: label.value, definition: definition.value.trim(), phrases: lines.filter(Boolean) };
  const before = { label: edited.name, definition: edited.definition, phrases: edited.phrases };
  if (edited.key === undefined) await ask("add-label", { code });
  else await ask("edit-label", { key: edited.key, before, code });
  await refresh();
  byId("editor").close();
});

byId("editor-remove").onclick = async () => {
  try {
    await ask("remove-label", { key: edited.key });
    for (const sentence of state.document?.sentences ?? []) {
      sentence.suggested = sentence.suggested.filter((key) => key !== edited.key);
    }
    await refresh();
    byId("editor").close();
  } catch (error) {
    form.querySelector(".problem").textContent = error.message;
  }
};
