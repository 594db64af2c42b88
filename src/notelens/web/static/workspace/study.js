// The study's own page: its screens, and what they all know about the study.

import { Codebook } from "./codebook.js";
import { Explore } from "./explore.js";
import { Findings } from "./findings.js";
import { Importing } from "./importing.js";
import { Overview } from "./overview.js";
import { ROOT, Shell, useScreen } from "./shell.js";
import { TakeAway } from "./takeaway.js";
import { Card, html, Notes, render, useEffect, useRef, useState } from "./ui.js";
import { useAnswer } from "./work.js";

function Files({ refresh }) {
  const [changes, setChanges] = useState(null);
  const onward = useRef();
  useEffect(() => onward.current?.focus(), [changes]);
  return html`
    ${
      changes &&
      html`<${Card} title="Added to the study" kind="next">
      <div role="status"><${Notes} notes=${changes} /></div>
      <p><a ref=${onward} class="button primary" href="#overview">Back to the overview</a></p>
    <//>`
    }
    <${Importing} onDone=${(result) => refresh().then(() => setChanges(result.changes))} />`;
}

const SCREENS = {
  overview: { view: Overview, title: "Overview" },
  files: {
    view: Files,
    title: "Files",
    lead: "Add documents, a case sheet, coding or a codebook. If a document has changed, its coding is carried over.",
  },
  codebook: { view: Codebook, title: "Codebook", lead: "Say what each label means, and see what that finds." },
  explore: {
    view: Explore,
    title: "Explore",
    lead: "What you code from here counts as searched. It teaches the model, and never passes for a random sample.",
  },
  findings: {
    view: Findings,
    title: "Findings",
    lead: "They follow your coding as it grows. This screen shows every count; what you save hides counts from 1 to 9.",
  },
  "take-away": {
    view: TakeAway,
    title: "Take away",
    lead: "Each file is made from the study as it stands, and goes to your browser’s downloads.",
  },
};
const LINKS = Object.entries(SCREENS)
  .map(([name, { title }]) => [`#${name}`, title])
  .toSpliced(4, 0, ["../", "Code"]);

function Study() {
  const [name, part] = useScreen("overview").split("/");
  const { answer: study, error, refresh } = useAnswer("overview");
  const { view, title, lead } = Object.hasOwn(SCREENS, name) ? SCREENS[name] : SCREENS.overview;
  return html`<${Shell} name=${study?.name ?? "notelens"} links=${LINKS} title=${title} lead=${lead} error=${error}
    tools=${html`<a class="button" href="${ROOT}start/workspace/start.html">All studies</a>`}>
    ${study && html`<${view} study=${study} refresh=${refresh} part=${part} />`}
  <//>`;
}

render(html`<${Study} />`, document.body);
