// Finding a label by name, and reading its definition.

import { byId, fill, make, openDialog } from "../dom.js";
import { openEditor } from "./codebook.js";
import { selection, toggle } from "./coding.js";
import { listLabel } from "./search.js";
import { current, state } from "./state.js";
import { focusCursor } from "./view.js";

const input = byId("finder-text");
let choices = [];
let chosen = 0;
let words = null; // selected before the box opened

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
  if (!choices.some(isExact)) choices.push({ name: typed, definition: "", phrases: [], parent: null });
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
  const label = choices[chosen];
  if (label.key === undefined || !current()) return edit();
  byId("finder").close();
  apply(label.key);
}

function apply(key) {
  if (current().is_locked) return;
  focusCursor();
  toggle(key, words);
}

// A new label goes on the words that were selected for it.
function edit() {
  byId("finder").close();
  openEditor(choices[chosen], (key) => words && current() && apply(key));
}

function listSentences() {
  const { key } = choices[chosen];
  if (key === undefined) return;
  byId("finder").close();
  listLabel(key);
}

input.oninput = list;
byId("finder-choose").onclick = choose;
byId("finder-edit").onclick = edit;
byId("finder-list-all").onclick = listSentences;
byId("finder").onkeydown = (event) => {
  const keys = {
    ArrowDown: () => highlight(chosen + 1),
    ArrowUp: () => highlight(chosen - 1),
    F2: edit,
    F3: listSentences,
  };
  if (!event.target.matches("button")) keys.Enter = choose;
  if (!keys[event.key] || event.isComposing) return;
  event.preventDefault();
  keys[event.key]();
};
