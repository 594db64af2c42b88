// The frame around every screen: the header, the screen's heading, Pause, and work in the background.

import { Dialog, html, Problem, useEffect, useRef, useState } from "./ui.js";
import { Tray } from "./work.js";

export const ROOT = `/${location.pathname.split("/")[1]}/`;

// The screen's name, from the address, so that Back and Reload work.
export function useScreen(first) {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  return hash.slice(1) || first;
}

// When the focused control goes away, the focus moves to what held it, so that Tab carries on from there.
let around = [];
addEventListener("focusin", (event) => (around = event.composedPath().filter((each) => each instanceof HTMLElement)));
new MutationObserver(() => {
  if (document.activeElement !== document.body || around[0]?.isConnected !== false) return;
  const holder = around.find((each) => each.isConnected && each.matches("dialog, .card, main"));
  holder?.setAttribute("tabindex", "-1");
  holder?.focus({ preventScroll: true });
}).observe(document.body, { childList: true, subtree: true });

// A step's card may change between the two halves of a double click, and the second would then press something unseen.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button, a")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

function usePause() {
  const [isPaused, setPaused] = useState(false);
  useEffect(() => {
    addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      // A key held down must not show the text again.
      if (event.repeat || !document.querySelector("dialog[open]")) event.preventDefault();
      if (!event.repeat && !document.querySelector("dialog[open]")) setPaused(true);
    });
  }, []);
  return [isPaused, setPaused];
}

export function Shell({ name, links = [], tools, title, lead, error, children }) {
  const heading = useRef();
  const [isPaused, setPaused] = usePause();
  const shown = useRef(title);
  useEffect(() => {
    document.title = `${title} – notelens`;
    if (shown.current === title) return;
    shown.current = title;
    scrollTo(0, 0);
    heading.current.focus();
  }, [title]);
  return html`
    <header>
      <h1><img src="../icon.svg" alt="" width="24" height="24" /> <bdi>${name}</bdi></h1>
      ${
        links.length > 0 &&
        html`<nav aria-label="Study">
        ${links.map(
          ([address, words]) => html`<a href=${address} aria-current=${words === title ? "page" : null}>${words}</a>`,
        )}
      </nav>`
      }
      <div class="tools">${tools}<button onClick=${() => setPaused(true)}>Pause</button></div>
    </header>
    <main>
      <div class="heading"><h2 ref=${heading} tabindex="-1">${title}</h2>${lead && html`<p class="quiet">${lead}</p>`}</div>
      ${error && html`<div class="banner"><${Problem}>${error}<//></div>`}
      ${children}
    </main>
    <${Tray} />
    ${
      isPaused &&
      html`<${Dialog} title="Paused" kind="curtain" onClose=${() => setPaused(false)}>
      <p>The text is hidden. Take as long as you need.</p>
      <div class="buttons"><button class="primary" onClick=${() => setPaused(false)}>Carry on</button></div>
    <//>`
    }`;
}
