// Changes are saved one after another. A sentence gets its tick only once the server has it on disk.

import { byId, notify } from "../dom.js";
import { ask, state } from "./state.js";

const OVERDUE = 2500; // milliseconds; a save takes a few
let last = Promise.resolve();
let waiting = 0;
let stalled = false;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

// Resolves once every change so far has been saved or has failed.
export const settled = () => last;
export const isStalled = () => stalled;

export function asDecision({ sentence, labels, spans, rejected, unknown, disputed = [] }) {
  const kept = spans.filter((span) => labels?.includes(span.label));
  return { sentence, labels, spans: kept, rejected, unknown: [...unknown, ...disputed] };
}

function stall(shown) {
  stalled = true;
  notify(
    `notelens is not answering, so your last change to “${shown.name}” is not saved yet. Look at the window that runs it.`,
  );
}

// Sends a change to a document `shown` with its number, name and version. Once one has failed, so do those after it.
export function save(path, shown, body, queue = state.queue) {
  waiting += 1;
  byId("saved").textContent = "Saving…";
  const sent = last.then(async () => {
    const timer = setTimeout(stall, OVERDUE, shown);
    try {
      if (shown.failure) throw shown.failure;
      ({ version: shown.version } = await ask(path, {
        document: shown.number,
        version: shown.version,
        queue,
        ...body,
      }));
      const sentence = body.sentence ?? body.decisions?.[0].sentence;
      state.undoable.push({ id: shown.version, document: shown.number, queue, sentence });
      state.redoable = [];
      notify("");
    } catch (error) {
      shown.failure ??= Object.assign(error, {
        message: `Your last change to “${shown.name}” was not saved. ${error.message}`,
      });
      throw shown.failure;
    } finally {
      clearTimeout(timer);
      stalled = false;
      waiting -= 1;
      if (!waiting) byId("saved").textContent = shown.failure ? "Not saved" : "Saved";
    }
  });
  last = sent.catch(() => {});
  return sent;
}
