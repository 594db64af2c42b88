// Where the study stands, and the one best thing to do next.

import { Drawing, MoreToCode } from "./sampling.js";
import { Card, counted, html, number, post, Problem } from "./ui.js";
import { Progress, useAction, useWork } from "./work.js";

const atTheSameRate = ({ documents, sampled, outside_sample: added }) =>
  Math.ceil((added * sampled) / (documents - added));

const Go = ({ to, children }) => html`<a class="button primary" href=${to}>${children}</a>`;

// Only in the practice study, so that it can be seen through to the end in minutes.
function StandIn({ study, refresh, queue, children }) {
  const work = useWork();
  const begin = () => work.isBusy || work.start("stand-in", { queue }).then(refresh);
  return (
    study.is_practice &&
    html`<button onClick=${begin}>${children}</button><div class="grow"><${Progress} work=${work} onAgain=${begin} /></div>`
  );
}

// Each gives the step's title and its body. The server says which is due.
const STEPS = {
  codebook: () => [
    "Choose your labels",
    html`
    <p>Begin with the 15 built-in labels, bring a codebook, or type your own.</p>
    <p><${Go} to="#codebook">Open the codebook<//></p>`,
  ],
  recheck: ({ study }) => [
    `Check ${counted(study.counts.to_recheck, "changed document")}`,
    html`
    <p>Their text has changed since they were coded.</p>
    <p><${Go} to="../#queue=changed">Check them<//></p>`,
  ],
  draw: (all) => [
    "Draw a random sample",
    html`
    <p>You code the sample, a model reads the rest, and the sample corrects the model’s errors. Only a random sample can do that.
      You can stop partway or add to it later.</p>
    <${Drawing} ...${all} size=${all.study.first_sample} />
    ${
      all.study.counts.coded > 0 &&
      html`<p class="quiet">If the coding that you brought is a random sample
      already, <a href="#findings">the findings</a> can use it.</p>`
    }`,
  ],
  sample: ({ study, refresh, act }) => [
    "Code the sample",
    html`
    <p>${counted(study.counts.sampled - study.counts.sampled_coded, "document")} to go. They come in random order
      and with no suggestions, so whatever you have coded is a random sample too.</p>
    <div class="row">
      <${Go} to="../#queue=sample">Code the sample<//>
      ${study.can_take_back && html`<button onClick=${() => act("take-back-sample")}>Take back this draw</button>`}
      <${StandIn} study=${study} refresh=${refresh} queue="sample">Let a stand-in code the rest<//>
    </div>`,
  ],
  "catch-up": ({ study }) => [
    `Catch up on ${counted(study.counts.to_catch_up, "document")}`,
    html`
    <p>They were coded before a label was added. Until they are read for it, they count neither for that label nor against it.</p>
    <p><${Go} to="../#queue=catch-up">Catch up<//></p>`,
  ],
  extend: (all) => [
    "Extend the sample to the new documents",
    html`
    <p>${counted(all.study.counts.outside_sample, "document")} came after the sample was drawn, and had no chance to be in it.</p>
    <${Drawing} ...${all} size=${atTheSameRate(all.study.counts)} />`,
  ],
  double: ({ study, refresh, act }) => [
    `Have a second person code ${counted(study.double_wanted - study.counts.double_coded, "document")}`,
    html`
    <p>Journals ask how well two coders agree. Your colleague codes here under her or his own name, without seeing your labels.</p>
    <div class="row">
      <${Go} to="../#queue=double">Double-code<//>
      <button onClick=${() => act("choose", { works_alone: true })}>I am coding alone</button>
      <${StandIn} study=${study} refresh=${refresh} queue="double">Let a stand-in be the second coder<//>
    </div>`,
  ],
  settle: ({ study }) => [
    `Settle the disagreements in ${counted(study.counts.to_settle, "document")}`,
    html`
    <p>What you settle goes into the findings. Kappa stays as the coders first had it.</p>
    <div class="row"><${Go} to="../#queue=settle">Settle them<//><a class="button"
      href="#findings/agreement">See the agreement</a></div>`,
  ],
  findings: () => [
    "Read the findings",
    html`
    <p>See how common each label is and in whom, and then take the report away.</p>
    <div class="row"><${Go} to="#findings">Read the findings<//><a class="button" href="#take-away">Take away</a></div>`,
  ],
};

function Standing({ study }) {
  const { counts } = study;
  const bar = (done, total, name) => html`<progress max=${total} value=${done} aria-label=${name} />`;
  const coders = Object.entries(counts.coders)
    .map(([name, documents]) => `${name}: ${number(documents)}`)
    .join(" · ");
  const sentences = study.sentences > counts.documents && `, with ${counted(study.sentences, "sentence")}`;
  const writers = study.people > 0 && `, by ${counted(study.people, "writer")}`;
  const columns = study.columns.map(({ name }) => name).join(", ");
  const rows = [
    [
      "Documents",
      html`${number(counts.documents)}${sentences}${writers}<br />
        <small>${columns ? `To compare by: ${columns}` : "Add a case sheet to compare groups."}</small>`,
      "#files",
      "Add files",
    ],
    ["Codebook", study.labels.length ? counted(study.labels.length, "label") : "No labels yet", "#codebook", "Edit"],
    [
      "Random sample",
      counts.sampled
        ? html`${number(counts.sampled_coded)} of ${number(counts.sampled)} coded ${bar(counts.sampled_coded, counts.sampled, "Sample coded")}`
        : "Not drawn",
      counts.sampled > counts.sampled_coded && "../#queue=sample",
      "Code it",
    ],
    [
      "All coding",
      html`${counted(counts.coded, "document")}${coders && html`<br /><small><bdi>${coders}</bdi></small>`}`,
      study.labels.length && "../#queue=informative",
      "Teach the model",
    ],
    [
      "Second coder",
      `${counted(counts.double_coded, "document")} coded twice${counts.to_settle ? `, ${number(counts.to_settle)} to settle` : ""}`,
      counts.to_double_code && "../#queue=double",
      "Double-code",
    ],
  ];
  return html`<${Card} title="Where the study stands"><table class="standing"><tbody>${rows.map(
    ([name, state, address, words]) => html`<tr>
    <th scope="row">${name}</th><td>${state}</td><td>${address ? html`<a href=${address}>${words}</a>` : ""}</td>
  </tr>`,
  )}</tbody></table><//>`;
}

export function Overview({ study, refresh }) {
  const { run, error } = useAction();
  const all = { study, refresh, act: (path, body) => run(() => post(path, body).then(refresh)) };
  const Next = ([title, body]) =>
    html`<${Card} title=${html`<small>Next</small> <span role="status">${title}</span>`}
      kind="next">${body}<${Problem}>${error}<//><//>`;
  const canExtend =
    study.counts.sampled > 0 &&
    study.counts.sampled < study.counts.documents &&
    !["extend", "more"].includes(study.next);
  return html`
    ${
      study.is_practice &&
      html`<p class="quiet">This is the practice study. A language model wrote
      its sentences, so its figures mean nothing.</p>`
    }
    ${
      study.next === "more"
        ? html`<${MoreToCode} ...${all} show=${Next}
      otherwise=${STEPS.findings()} />`
        : Next(STEPS[study.next](all))
    }
    <${Standing} study=${study} />
    ${
      canExtend &&
      html`<details class="card"><summary>Add to the random sample</summary>
      <${Drawing} ...${all} size=${50} />
      ${
        study.choices.has_enough &&
        html`<p><button class="link"
          onClick=${() => all.act("choose", { has_enough: false })}>Work out how many more are needed</button></p>`
      }
    </details>`
    }
    <p class="quiet">Every change is saved as you make it, in <bdi class="path">${study.path}</bdi></p>`;
}
