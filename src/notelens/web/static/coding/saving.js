// Changes show at once and are saved one after another. After a failure, the page goes back to what is saved.

import { byId, notify } from "../dom.js";
import { ask, state } from "./state.js";

let last = Promise.resolve();
let waiting = 0;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

// Resolves once every change so far has been saved or has failed.
export const settled = () => last;

export function save(shown, sentences, onFailure) {
  const decisions = sentences.map(({ sentence, labels, spans, rejected }) => ({ sentence, labels, spans, rejected }));
  const { queue } = state;
  waiting += 1;
  byId("saved").textContent = "Saving…";
  last = last.then(async () => {
    try {
      if (shown.hasFailed) return;
      const { version } = await ask("decide", { document: shown.number, version: shown.version, queue, decisions });
      shown.version = version;
      state.undoable.push({ id: version, document: shown.number, queue, sentence: decisions[0].sentence });
    } catch (error) {
      shown.hasFailed = true;
      notify(`Not saved. ${error.message}`);
      onFailure(shown);
    } finally {
      waiting -= 1;
      if (!waiting) byId("saved").textContent = shown.hasFailed ? "Not saved" : "Saved";
    }
  });
}
