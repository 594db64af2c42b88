// Adding, editing, merging and removing a label.

import { byId, counted, fill, onSubmit, openDialog } from "../dom.js";
import { confirm } from "./pausing.js";
import { settled } from "./saving.js";
import { ask, keyName, labelOf, state } from "./state.js";
import { catchUp } from "./travel.js";

const form = byId("editor").querySelector("form");
const mergeForm = byId("merger").querySelector("form");
let edited = null;
let onAdded = null;

const isUnder = (label, key) => label.parent !== null && (label.parent === key || isUnder(labelOf(label.parent), key));
const others = () => state.labels.filter(({ key }) => key !== edited.key);
const asOption = ({ name, key }) => new Option(name, key);
const usesOf = async ({ key }) => (await settled().then(() => ask("label-uses", { key }))).sentences;
const complain = (error) => (form.querySelector(".problem").textContent = error.message);

function keyOption(shortcut) {
  const holder = others().find((label) => label.shortcut === shortcut);
  return new Option(keyName(shortcut) + (holder ? ` (swap with ${holder.name})` : ""), shortcut);
}

// `label` has no key if it is new; `added` is then called with the key that it gets.
export function openEditor(label, added) {
  [edited, onAdded] = [label, added];
  const isNew = label.key === undefined;
  const { elements } = form;
  const free = state.shortcuts.find((shortcut) => !state.labels.some((each) => each.shortcut === shortcut));
  byId("editor-title").textContent = isNew ? "Add a label" : "Edit the label";
  byId("editor-remove").hidden = isNew;
  byId("editor-merge").hidden = isNew || !others().length;
  fill(elements.parent, [
    new Option("No other label", ""),
    ...others()
      .filter((each) => !isUnder(each, label.key))
      .map(asOption),
  ]);
  fill(elements.shortcut, [new Option("None", ""), ...state.shortcuts.map(keyOption)]);
  elements.label.value = label.name;
  elements.definition.value = label.definition;
  elements.phrases.value = label.phrases.join("\n");
  elements.parent.value = label.parent ?? "";
  elements.shortcut.value = (isNew ? free : label.shortcut) ?? "";
  openDialog("editor");
}

async function done(...dialogs) {
  await catchUp();
  for (const id of dialogs) byId(id).close();
}

onSubmit(form, async ({ label, definition, phrases, parent, shortcut }) => {
  const lines = phrases.value.split("\n").map((line) => line.trim());
  const code = {
    label: label.value,
    definition: definition.value.trim(),
    phrases: lines.filter(Boolean),
    parent: parent.value || null,
  };
  const before = { label: edited.name, definition: edited.definition, phrases: edited.phrases, parent: edited.parent };
  await settled();
  const isNew = edited.key === undefined;
  const { key } = await ask(isNew ? "add-label" : "edit-label", {
    key: edited.key,
    before,
    code,
    shortcut: shortcut.value,
  });
  await done("editor");
  if (isNew) onAdded(key);
});

async function remove() {
  const count = await usesOf(edited);
  const text = count
    ? `${counted(count, "sentence")} will lose it, in everyone’s coding. This can’t be undone.`
    : "No sentence has it.";
  if (!(await confirm(`Remove “${edited.name}”?`, text, "Remove"))) return;
  await ask("remove-label", { key: edited.key, confirmed: count > 0 });
  await done("editor");
}

async function offerMerge() {
  const count = await usesOf(edited);
  byId("merger-title").textContent = `Merge “${edited.name}”`;
  byId("merger-text").textContent =
    `Its ${counted(count, "sentence")} will have that label in its place, in everyone’s coding. This can’t be undone.`;
  fill(mergeForm.elements.into, [new Option("Choose a label", ""), ...others().map(asOption)]);
  openDialog("merger");
}

byId("editor-remove").onclick = () => remove().catch(complain);
byId("editor-merge").onclick = () => offerMerge().catch(complain);

onSubmit(mergeForm, async ({ into }) => {
  if (!into.value) throw new Error("Choose the label to merge it into.");
  await ask("merge-label", { key: edited.key, into: into.value });
  await done("merger", "editor");
});
