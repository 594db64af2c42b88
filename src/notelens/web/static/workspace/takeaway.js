// Files to take away, each made in the background and handed to the browser as a download.

import { Command } from "./figures.js";
import { Card, html, Problem } from "./ui.js";
import { Progress, useAction, useAnswer, useWork } from "./work.js";

const SECTIONS = {
  figures: ["To share", "These quote no one, and hide what 1 to 9 writers said."],
  cases: [
    "To work on elsewhere",
    "A model’s own labels and scores are not corrected for its errors, so don’t publish their counts.",
  ],
  text: [
    "With the text",
    "Keep these as safe as the originals. Check that your downloads folder is not copied to a cloud service.",
  ],
};
const TIME_TO_SAVE = 60_000; // milliseconds

async function save({ number, name }) {
  const response = await fetch("../api/file", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ number }),
  });
  if (!response.ok) throw new Error("That file is no longer kept. Ask for it again.");
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIME_TO_SAVE);
}

function Offer({ offer, study }) {
  const work = useWork();
  const { run, error } = useAction();
  const { question } = study.choices;
  const make = (suffix) =>
    run(async () => {
      const made = await work.start("make", { kind: offer.kind, suffix, question });
      if (made) await save(made);
    });
  const lack =
    offer.kind === "regression" && !question.on.length
      ? html`<a href="#findings/regression">Choose its columns first</a>`
      : offer.kind === "agreement" &&
        !study.counts.double_coded &&
        html`<span class="quiet">Nothing is coded twice yet</span>`;
  return html`<li>
    <div class="split">
      <div><h4>${offer.title}</h4><p class="quiet">${offer.about}</p></div>
      <div class="row">${
        lack ||
        Object.entries(offer.formats).map(
          ([suffix, name]) =>
            html`<button aria-label="${offer.title}: ${name}" onClick=${() => make(suffix)}>${name}</button>`,
        )
      }</div>
    </div>
    <${Progress} work=${work} onAgain=${() => run(() => work.again().then((made) => made && save(made)))} />
    <${Problem}>${error}<//>
    ${!lack && offer.commands.length > 0 && html`<${Command} lines=${offer.commands} study=${study} />`}
  </li>`;
}

export function TakeAway({ study }) {
  const { answer } = useAnswer("offers");
  const { run, error } = useAction();
  const made = answer?.made.filter(({ revision }) => revision === study.revision) ?? [];
  return (
    answer &&
    html`
    ${Object.entries(SECTIONS).map(
      ([holds, [title, about]]) => html`<${Card} title=${title}>
      <p>${about}</p>
      <ul class="offers">${answer.offers
        .filter((offer) => offer.holds === holds)
        .map((offer) => html`<${Offer} key=${offer.kind} offer=${offer} study=${study} />`)}</ul>
    <//>`,
    )}
    ${
      made.length > 0 &&
      html`<${Card} title="Made since the last change">
      <p class="quiet">Also those that were finished while this page was closed.</p>
      <div class="row">${made.map(
        (file) =>
          html`<button key=${file.number} onClick=${() => run(() => save(file))}>Save <bdi>${file.name}</bdi></button>`,
      )}</div>
      <${Problem}>${error}<//>
    <//>`
    }`
  );
}
