// Memos, splitting and joining sentences, and removing a document.

import { byId, counted, fill, make, notify, onSubmit, openDialog } from "../dom.js";
import { selection } from "./coding.js";
import { confirm } from "./pausing.js";
import { save } from "./saving.js";
import { ask, current, state } from "./state.js";
import { enterQueue, refresh, reopen, travel } from "./travel.js";

const memoForm = byId("memo").querySelector("form");
const splitForm = byId("splitter").querySelector("form");
const words = byId("splitter-words");
let sentence = null; // the number of the one that an open box is about

// The document is read again either way, so that a box can try again with what was typed in it.
async function change(path, body) {
  const shown = state.document;
  const saving = save(path, shown, body);
  await travel(() => reopen().then(refresh));
  shown.failure = null;
  await saving;
}

function openMemo(about, title, text) {
  sentence = about.sentence ?? null;
  byId("memo-title").textContent = title;
  byId("memo-about").textContent = text;
  memoForm.elements.text.value = about.memos.find(({ author }) => author === state.coder)?.text ?? "";
  openDialog("memo");
}

export const memo = () => openMemo(current(), "Memo on this sentence", current().text);
export const documentMemo = () => openMemo(state.document, "Memo on this document", state.document.name);

memoForm.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) memoForm.requestSubmit();
};

onSubmit(memoForm, async ({ text }) => {
  await change("memo", { sentence, text: text.value });
  byId("memo").close();
});

// The text in pieces that could each begin a sentence, with their places in code points.
function pieces(text) {
  const found = [];
  let [at, before] = [0, ""];
  for (const { segment, isWordLike } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)) {
    const begins = before.trim() ? isWordLike && !/[\p{Ps}\p{Pi}\p{Pd}"'¿¡]$/u.test(before) : segment.trim();
    if (!found.length || (begins && found.at(-1).text.trim())) found.push({ at, text: "" });
    found.at(-1).text += segment;
    [at, before] = [at + Array.from(segment).length, segment];
  }
  return found;
}

const flip = (button) => (button.ariaPressed = String(button.ariaPressed !== "true"));

export function split() {
  const [first, ...others] = pieces(current().text);
  if (!others.length) return notify("This sentence is one word, so it can’t be split.");
  const selected = selection();
  const button = ({ at, text }) =>
    make(
      "button",
      {
        type: "button",
        tabindex: -1,
        "data-at": at,
        "aria-pressed": at === selected?.start,
        onclick: ({ target }) => flip(target),
      },
      text,
    );
  sentence = current().sentence;
  fill(words, [first.text, ...others.map(button)]);
  openDialog("splitter");
  Object.assign(words.querySelector("[aria-pressed=true]") ?? words.firstElementChild, { tabIndex: 0 }).focus();
}

words.onkeydown = (event) => {
  const isReversed = getComputedStyle(words).direction === "rtl";
  const { nextElementSibling: next, previousElementSibling: previous } = event.target;
  if (event.key === "Enter") {
    if (!words.querySelector("[aria-pressed=true]")) flip(event.target);
    splitForm.requestSubmit();
  } else if (["ArrowLeft", "ArrowRight"].includes(event.key)) {
    ((event.key === "ArrowRight") === isReversed ? previous : next)?.focus();
  } else return;
  event.preventDefault();
};

onSubmit(splitForm, async () => {
  const at = [...words.querySelectorAll("[aria-pressed=true]")].map((button) => Number(button.dataset.at));
  if (!at.length) throw new Error("Choose a word that begins a new sentence.");
  await change("split", { sentence, at });
  byId("splitter").close();
});

export function join() {
  if (current() === state.document.sentences.at(-1))
    return notify("This is the last sentence. To join it to the one before, go to that one.");
  change("join", { sentence: current().sentence }).catch((error) => notify(error.message));
}

export async function remove() {
  const shown = state.document;
  const text =
    `Its ${counted(shown.sentences.length, "sentence")} and everyone’s coding of them leave the study and its ` +
    "figures. Undo brings them back. Your own file is not touched.";
  if (!(await confirm(`Remove “${shown.name}”?`, text, "Remove"))) return;
  await save("remove-document", state.document, {}).then(
    () => travel(() => enterQueue(state.queue)),
    (error) => travel(reopen).then(() => notify(error.message)),
  );
}

export const keep = () =>
  travel(() => ask("keep-document", { document: state.document.number }).then(() => enterQueue(state.queue)));
