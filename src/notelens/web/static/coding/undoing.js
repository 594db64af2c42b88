// Undo and redo. Each shows the sentence that it changed.

import { announce, byId, notify } from "../dom.js";
import { ask, state } from "./state.js";
import { goOn, open, refresh, travel } from "./travel.js";

// Asks the server to undo or redo the last action of its kind, and returns that action.
export async function step(verb) {
  const [from, to] = verb === "undo" ? [state.undoable, state.redoable] : [state.redoable, state.undoable];
  const action = from.at(-1);
  if (!action) return announce(`There is nothing to ${verb}`);
  try {
    Object.assign(action, await ask(verb, { action: action.id }));
  } catch (error) {
    if (!error.isStopped) from.pop();
    throw Object.assign(error, { action });
  }
  to.push(from.pop());
  notify("");
  byId("saved").textContent = verb === "undo" ? "Undone" : "Redone";
  state.batch.delete(action.document);
  return action;
}

async function show(action) {
  state.queue = action.queue;
  await open(action.document, action.sentence).catch(goOn); // it may have been removed
  await refresh();
}

async function stepAndShow(verb) {
  let action;
  try {
    action = await step(verb);
  } catch (error) {
    if (!error.isStopped) await show(error.action);
    const isShown = state.document?.number === error.action.document;
    notify(`Could not ${verb}${isShown ? ` your change to “${state.document.name}”` : ""}. ${error.message}`);
  }
  if (action) await show(action);
}

export const undo = () => travel(() => stepAndShow("undo"));
export const redo = () => travel(() => stepAndShow("redo"));
