// The study's labels. While a definition is typed, the sentences that it finds are shown beside it.

import { Models } from "./models.js";
import { Nearest } from "./sentences.js";
import {
  Card,
  Chip,
  Choice,
  counted,
  Dialog,
  html,
  post,
  Problem,
  submitting,
  useEffect,
  useRef,
  useState,
} from "./ui.js";
import { useAction } from "./work.js";

const PAUSE_IN_TYPING = 400; // milliseconds
const NEW = { key: null, name: "", definition: "", phrases: [], parent: null };
const asCode = ({ name, definition, phrases, parent }) => ({
  label: name,
  definition,
  parent: parent || null,
  phrases: phrases.map((each) => each.trim()).filter(Boolean),
});
const unsaved = new Map(); // what was typed, by label, so that looking at another label or screen loses nothing
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

const inTree = (labels, parent = null, depth = 0) =>
  labels
    .filter((label) => label.parent === parent)
    .flatMap((label) => [{ label, depth }, ...inTree(labels, label.key, depth + 1)]);

function Removal({ label, others, uses, onDone, onClose }) {
  const [into, setInto] = useState("");
  const { run, error } = useAction();
  const remove = () =>
    run(() => post(into ? "merge-label" : "remove-label", { key: label.key, into, confirmed: true }).then(onDone));
  return html`<${Dialog} title="Remove “${label.name}”?" onClose=${onClose}>
    <p>${uses ? `It is on ${counted(uses, "sentence")}.` : "No sentence has this label."}</p>
    ${
      uses > 0 &&
      html`<${Choice} name="Those sentences" value=${into} onChoose=${setInto}
      options=${[["", "lose the label"], ...others.map(({ key, name }) => [key, `take “${name}” instead`])]} />`
    }
    <${Problem}>${error}<//>
    <div class="buttons">
      <button onClick=${onClose}>Keep it</button>
      <button class="primary" onClick=${remove}>${into ? "Merge" : "Remove"}</button>
    </div>
  <//>`;
}

function Editor({ label, study, onSaved }) {
  const [draft, setDraft] = useState(unsaved.get(label.key)?.draft ?? label);
  const [uses, setUses] = useState(null);
  const [isSaved, setSaved] = useState(false);
  // The label as it was when typing began, so that another tab's change is never overwritten.
  const before = useRef(unsaved.get(label.key)?.before ?? label);
  const name = useRef();
  const { run, error } = useAction();
  function reset() {
    unsaved.delete(label.key);
    before.current = label;
    setDraft(label);
  }
  useEffect(() => void (unsaved.has(label.key) || reset()), [JSON.stringify(label)]);
  useEffect(() => void (label.key === null && name.current.focus()), []);
  const change = (field, value) => {
    unsaved.set(label.key, { before: before.current, draft: { ...draft, [field]: value } });
    setDraft(unsaved.get(label.key).draft);
    setSaved(false);
  };
  const save = () =>
    run(async () => {
      const answer = await post(label.key === null ? "add-label" : "edit-label", {
        key: label.key,
        before: asCode(before.current),
        code: asCode(draft),
      });
      unsaved.delete(label.key);
      await onSaved(answer.key ?? label.key);
      setSaved(true);
    });
  const askToRemove = () => run(async () => setUses((await post("label-uses", { key: label.key })).sentences));
  const others = study.labels.filter(({ key }) => key !== label.key);
  const words = [draft.definition.trim() || draft.name, ...asCode(draft).phrases].join("\n").trim();
  return html`<${Card} title=${label.key === null ? "New label" : label.name}>
    <form class="editor" onSubmit=${submitting(save)}>
      <div class="row">
        <label class="grow">Name <input ref=${name} value=${draft.name}
          onInput=${(event) => change("name", event.target.value)} maxlength="200" autocomplete="off"
            dir="auto" required /></label>
        ${
          others.length > 0 &&
          html`<${Choice} name="Under" value=${draft.parent} onChoose=${(key) => change("parent", key)}
          options=${[["", "No broader label"], ...others.map(({ key, name }) => [key, name])]} />`
        }
      </div>
      <label>Definition <textarea rows="2" value=${draft.definition}
        onInput=${(event) => change("definition", event.target.value)} dir="auto" /></label>
      <label>Typical phrases, one a line (optional)
        <textarea rows="2" value=${draft.phrases.join("\n")}
          onInput=${(event) => change("phrases", event.target.value.split("\n"))} dir="auto" /></label>
      <${Problem}>${error}<//>
      <div class="row">
        <button class="primary">Save</button>
        ${unsaved.has(label.key) && html`<button type="button" onClick=${reset}>Discard changes</button>`}
        <span class="quiet grow" role="status">${isSaved && "Saved"}</span>
        ${
          label.key !== null &&
          html`<a class="button" href="../#label=${encodeURIComponent(label.key)}">Its coded sentences</a>
          <button type="button" onClick=${askToRemove}>Remove</button>`
        }
      </div>
    </form>
    <h4>What it finds in your study</h4>
    ${!words && html`<p class="quiet">Sentences appear here as you type.</p>`}
    <${Nearest} query=${words ? { text: words } : null} limit=${8} study=${study} delay=${PAUSE_IN_TYPING} />
    ${
      uses !== null &&
      html`<${Removal} label=${label} others=${others} uses=${uses} onClose=${() => setUses(null)}
      onDone=${() => onSaved().then(() => unsaved.delete(label.key))} />`
    }
  <//>`;
}

export function Codebook({ study, refresh }) {
  const [chosen, choose] = useState(); // a key; null for a new label
  const { run, error } = useAction();
  const { labels } = study;
  const label = chosen === null ? NEW : (labels.find(({ key }) => key === chosen) ?? labels[0]);
  const ways = html`
    <button onClick=${() => choose(null)}>${labels.length ? "Add a label" : "Type my own"}</button>
    <a class="button" href="#files">${labels.length ? "Add from a file" : "Use a codebook file"}</a>`;
  const models = html`<${Models} study=${study} refresh=${refresh} />`;
  if (!label) {
    return html`<${Card} title="How would you like to begin?" kind="next">
      <p>The 15 built-in labels come from the 2011 i2b2 challenge on suicide notes: love, guilt, hopelessness, instructions and others.
        You can change any of them.</p>
      <div class="row">
        <button class="primary"
          onClick=${() => run(() => post("starter-labels").then(refresh))}>Begin with the 15 labels</button>${ways}
      </div>
      <${Problem}>${error}<//>
    <//>${models}`;
  }
  return html`<div class="codebook">
    <${Card} title=${counted(labels.length, "label")}>
      <ul class="labels">${inTree(labels).map(
        ({ label: { key, name }, depth }) => html`<li key=${key} style=${{ "--depth": depth }}>
        <button aria-pressed=${key === label.key} onClick=${() => choose(key)}>
          <${Chip} labels=${labels} name=${name} /> ${unsaved.has(key) && html`<small>not saved</small>`}
        </button>
      </li>`,
      )}</ul>
      <div class="row">${ways}</div>
    <//>
    <${Editor} key=${label.key ?? 0} label=${label} study=${study} onSaved=${(key) => refresh().then(() => choose(key))} />
  </div>${models}`;
}
