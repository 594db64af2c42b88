// The first page: open a study, try the practice study, or begin a new one.

import { Importing } from "./importing.js";
import { ROOT, Shell, useScreen } from "./shell.js";
import { Card, html, post, Problem, render } from "./ui.js";
import { Progress, useAction, useAnswer, useWork } from "./work.js";

const go = (opened) => opened && location.assign(`${ROOT}${opened.address}workspace/study.html`);
const day = (seconds) => new Date(seconds * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

function Recent({ studies }) {
  const { run, error } = useAction();
  return html`<${Card} title="Carry on with a study">
    <ul class="recent">${studies.map(
      (study) => html`<li key=${study.key}>
      <button onClick=${() => run(() => post("open", { key: study.key }).then(go))}>
        <strong dir="auto">${study.name}</strong> <small>Changed ${day(study.changed)} · <bdi>${study.folder}</bdi></small>
      </button>
    </li>`,
    )}</ul>
    <${Problem}>${error}<//>
  <//>`;
}

function Welcome({ shelf }) {
  const practice = useWork();
  const begin = () => practice.start("practice").then(go);
  return html`
    ${shelf.studies.length > 0 && html`<${Recent} studies=${shelf.studies} />`}
    <div class="pair">
      <${Card} title="Begin a new study">
        <p>Bring your documents. A case sheet, earlier coding and a codebook are welcome too, as your tools saved them.</p>
        <p><a class="button primary" href="#new">New study</a></p>
      <//>
      <${Card} title="Try it first">
        <p>The practice study holds 600 invented documents. In ten minutes it takes you from a sample to a report.</p>
        <p><button onClick=${() => practice.isBusy || begin()}>Try the practice study</button></p>
        <${Progress} work=${practice} onAgain=${begin} />
      <//>
    </div>
    <p class="quiet">notelens describes text. It does not predict anyone’s risk.<br />
      Everything stays on this computer, and each new study is one file in <bdi class="path">${shelf.folder}</bdi></p>`;
}

function Start() {
  const isNew = useScreen("start") === "new";
  const { answer: shelf, error } = useAnswer("shelf");
  const heading = isNew
    ? {
        title: "New study",
        lead: "Add your files, and check that each was understood. Your own copies are never changed.",
      }
    : {
        title: "Your studies",
        lead: "Find out how common each theme is in personal writing, in whom, and how far to trust that.",
      };
  return html`<${Shell} name="notelens" ...${heading} error=${error} tools=${
    isNew && html`<a class="button" href="#start">All studies</a>`
  }>
    ${shelf && (isNew ? html`<${Importing} name=${shelf.name} onDone=${go} />` : html`<${Welcome} shelf=${shelf} />`)}
  <//>`;
}

render(html`<${Start} />`, document.body);
