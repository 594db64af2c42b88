// What every screen is built from. Preact makes strings into text nodes, so markup in a document stays text.

import { hueAt } from "../dom.js";
import { useEffect, useId, useRef, useState } from "./vendor/hooks.js";
import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

export { counted } from "../dom.js";
export { post } from "../requests.js";
export { useEffect, useId, useRef, useState } from "./vendor/hooks.js";
export { render } from "./vendor/preact.js";

export const html = htm.bind(h);
export const number = (value) => value.toLocaleString("en");

export const Problem = ({ children }) => html`<p class="problem" role="alert">${children}</p>`;

export const Notes = ({ notes }) =>
  notes?.length > 0 && html`<ul class="notes">${notes.map((note) => html`<li>${note}</li>`)}</ul>`;

export function Card({ title, aside, kind = "", children }) {
  return html`<section class="card ${kind}">
    <div class="split"><h3 dir="auto">${title}</h3>${aside}</div>
    ${children}
  </section>`;
}

// A wide table scrolls inside its card, and the keyboard can scroll it.
export const Scrolling = ({ name, children }) =>
  html`<div class="scrolling" tabindex="0" role="group" aria-label=${name}>${children}</div>`;

// `options` are [value, words] pairs. What was chosen stays shown while the server considers it: until `value` or
// `basis` changes.
export function Select({ value, basis, options, onChoose, ...attributes }) {
  const [chosen, setChosen] = useState(null);
  useEffect(() => setChosen(null), [value, basis]);
  function onChange({ target }) {
    setChosen(target.value);
    onChoose(target.value);
  }
  return html`<select ...${attributes} value=${chosen ?? value ?? ""} onChange=${onChange}>
    ${options.map(([each, words]) => html`<option key=${each} value=${each}>${words}</option>`)}
  </select>`;
}

export function Choice({ name, ...rest }) {
  const id = useId();
  return html`<div class="field"><label for=${id}>${name}</label><${Select} id=${id} ...${rest} /></div>`;
}

// Ticks among `options`, which are [value, words] pairs.
export function Ticks({ name, chosen, options, onChoose }) {
  const toggle = (value) => (chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value]);
  return html`<fieldset class="ticks"><legend>${name}</legend>
    ${options.map(
      ([value, words]) => html`<label class="check" key=${value}>
      <input type="checkbox" checked=${chosen.includes(value)} onChange=${() => onChoose(toggle(value))} />
      <bdi>${words}</bdi>
    </label>`,
    )}
  </fieldset>`;
}

// A label in the colour that it has on the coding screen.
export function Chip({ labels, name }) {
  const place = labels.findIndex((label) => label.name === name);
  return html`<bdi class="chip hued" style=${{ "--hue": hueAt(Math.max(place, 0)) }}>${name}</bdi>`;
}

// Open for as long as it is rendered. The browser traps the focus, and gives it back on closing.
export function Dialog({ title, kind, onClose, children }) {
  const [dialog, id] = [useRef(), useId()];
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current.showModal();
    return () => setTimeout(() => opener.focus());
  }, []);
  return html`<dialog ref=${dialog} class=${kind} aria-labelledby=${id} onClose=${onClose}>
    <h2 id=${id} tabindex="-1" dir="auto">${title}</h2>
    ${children}
  </dialog>`;
}

export const submitting = (work) => (event) => {
  event.preventDefault();
  work(event.target.elements);
};
