// Hiding the text, and the boxes that stand over the page.

import { byId, openDialog } from "../dom.js";

export function rest(title, text) {
  byId("rest-title").textContent = title;
  byId("rest-text").textContent = text;
  openDialog("rest");
}

export const pause = () => rest("Paused", "The text is hidden. Take as long as you need.");

// Esc hides the text from anywhere. It closes a box too, unless that holds typing, which then waits underneath.
export function escape({ repeat }) {
  if (repeat || byId("welcome").open) return;
  if (byId("rest").open) return byId("rest").close();
  for (const dialog of document.querySelectorAll("dialog[open]:not([data-holds-typing])")) dialog.close();
  pause();
}

// Resolves to whether the coder chose `verb`.
export function confirm(title, text, verb) {
  const dialog = byId("confirm");
  byId("confirm-title").textContent = title;
  byId("confirm-text").textContent = text;
  byId("confirm-yes").textContent = verb;
  byId("confirm-yes").onclick = () => dialog.close("yes");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((done) =>
    dialog.addEventListener("close", () => done(dialog.returnValue === "yes"), { once: true }),
  );
}
