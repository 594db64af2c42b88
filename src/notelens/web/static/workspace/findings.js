// The findings, which follow the coding: how common each label is, in whom, allowing for what, and how coders agree.

import { Groups } from "./groups.js";
import { Behind, Command, Part } from "./figures.js";
import { Card, Choice, html, Notes, post, Problem, Ticks, useRef, useState } from "./ui.js";
import { Progress, useResult } from "./work.js";

const VIEWS = { common: "How common", groups: "In whom", regression: "Regression", agreement: "Agreement" };
const NO_COLUMNS = html`Nothing is known about the documents or their writers yet. <a
  href="#files">Add a case sheet</a>: a table with
  each document’s name and columns such as age, sex or year.`;

// What to ask the server for a view, or else why there is nothing to ask. With nothing coded a model must read the
// whole study, which may take long, so that waits for `countAnyway`.
function request(view, study, question, countAnyway) {
  const { counts, columns } = study;
  if (view === "agreement") {
    return counts.double_coded
      ? { view, question: {} }
      : { why: html`No document has been coded by two people yet. <a href="../#queue=double">Double-code some</a>.` };
  }
  if (!study.labels.length)
    return { why: html`The study has no labels yet. <a href="#codebook">Open the codebook</a>.` };
  if (!counts.coded && !counts.begun && (countAnyway || view === "regression")) {
    const canCount = view !== "regression" && (study.has_models || study.labels.some(({ phrases }) => phrases.length));
    return {
      why: html`Nothing is coded yet. <a href="#overview">Code a random sample</a>, and the figures appear here as you go.
      ${canCount && html` <button class="link" onClick=${countAnyway}>Show a model’s rough counts meanwhile</button>`}`,
    };
  }
  if (view === "common") return { view: "shares", question: { ...question, by: [], on: [] } };
  if (!columns.length) return { why: NO_COLUMNS };
  if (view === "groups")
    return question.by.length
      ? { view: "shares", question: { ...question, on: [] } }
      : { why: "Tick what to compare by." };
  return question.on.length
    ? { view: "odds", question: { ...question, by: [] } }
    : { why: "Tick the columns to allow for together." };
}

function NotRandom({ cause, onAssume }) {
  return html`<${Card} title="Is your coding a random sample?" kind="asking">
    <p>${cause}</p>
    <p>Shares from other coding can be far out, and nothing would show it.</p>
    <div class="row">
      <a class="button primary" href="#overview">No: draw a random sample</a>
      <button onClick=${onAssume}>Yes: I drew these documents at random</button>
    </div>
  <//>`;
}

export function Findings({ study, refresh, part }) {
  const view = Object.hasOwn(VIEWS, part) ? part : "common";
  const [question, setQuestion] = useState(study.choices.question);
  const [error, setError] = useState("");
  const [isRough, setRough] = useState(false);
  const saving = useRef(Promise.resolve());
  function change(news) {
    const next = { ...question, ...news };
    setQuestion(next);
    saving.current = saving.current
      .then(() => post("choose", { question: next }))
      .then(refresh, ({ message }) => setError(message));
  }
  const units = [
    ["documents", "Documents"],
    study.people > 0 && ["people", "People"],
    study.sentences > study.counts.documents && ["sentences", "Sentences"],
  ].filter(Boolean);
  const columns = study.columns;
  const { why, ...asked } = request(view, study, question, !isRough && (() => setRough(true)));
  const controls =
    view !== "agreement" &&
    [
      view === "groups" &&
        columns.length > 0 &&
        html`<${Groups} columns=${columns} by=${question.by} onChange=${(by) => change({ by })} />`,
      view === "regression" &&
        columns.length > 0 &&
        html`<${Ticks} name="Allowing for" chosen=${question.on}
          onChoose=${(on) => change({ on: on.filter((each) => columns.some(({ name }) => name === each)) })}
      options=${columns.map(({ name }) => [name, name])} />`,
      units.length > 1 &&
        html`<${Choice} name="Count" value=${question.unit} options=${units} onChoose=${(unit) => change({ unit })} />`,
      question.assume_random &&
        html`<label class="check"><input type="checkbox" checked onChange=${() => change({ assume_random: false })} />
      My coding is a random sample, whatever the data suggest</label>`,
    ].filter(Boolean);
  return html`
    <nav aria-label="Findings" class="views">${Object.entries(VIEWS).map(
      ([name, words]) => html`<a href="#findings/${name}" aria-current=${name === view ? "true" : null}>${words}</a>`,
    )}</nav>
    ${
      (controls.length > 0 || why) &&
      html`<div class="card">
      ${controls.length > 0 && html`<div class="row controls">${controls}</div>`}
      ${why && html`<p class="quiet">${why}</p>`}
    </div>`
    }
    <${Problem}>${error}<//>
    ${
      !why &&
      html`<${Result} key=${view} asked=${asked} study=${study} onAssume=${() => change({ assume_random: true })} />`
    }`;
}

function Result({ asked, study, onAssume }) {
  const work = useResult("finding", asked, [study.revision, study.has_models]);
  const [subject, setSubject] = useState(null);
  const { result } = work;
  const pick =
    (by) =>
    ({ label, group }) =>
      setSubject({ label, by: group && by, group: by && group });
  return html`
    <${Progress} work=${work} />
    ${result?.not_random && html`<${NotRandom} cause=${result.not_random} onAssume=${onAssume} />`}
    ${
      result?.method === "model counts" &&
      html`<div class="banner"><p>These are a model’s counts, which may be far out.
      For figures to publish, <a href="#overview">code a random sample</a>.</p></div>`
    }
    ${result?.parts?.map(
      (part) =>
        html`<${Part} key=${part.title} part=${part} labels=${study.labels} isStale=${work.isBusy}
          onPick=${pick(part.by)} />`,
    )}
    ${
      result?.parts &&
      html`<${Card} title="How these figures were made" aside=${html`<a href="#take-away">Save them</a>`}>
      <${Notes} notes=${result.notes} />
      <${Command} lines=${[result.command]} study=${study} />
    <//>`
    }
    ${subject && html`<${Behind} subject=${subject} asked=${asked} study=${study} onClose=${() => setSubject(null)} />`}`;
}
