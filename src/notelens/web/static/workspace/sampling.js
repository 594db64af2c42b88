// Drawing a sample, and how much more of it to code.

import { Choice, counted, html, number, Scrolling, submitting, useEffect, useState } from "./ui.js";
import { Progress, useResult, useWork } from "./work.js";

const MOST_STRATA = 12;
const MARGINS = [2, 3, 4, 5, 7.5, 10]; // percentage points either way

export function Drawing({ study, refresh, size }) {
  const work = useWork();
  const { documents, sampled, sampled_coded } = study.counts;
  const [typed, setTyped] = useState(size);
  const [by, setBy] = useState("");
  const [focus, setFocus] = useState("");
  useEffect(() => setTyped(Math.min(size, documents - sampled)), [size]);
  const draw = () =>
    work.isBusy || work.start("draw", { size: Number(typed), by: by || null, focus: focus || null }).then(refresh);
  const strata = study.columns.filter(({ values }) => values <= MOST_STRATA);
  return html`<form class="row" onSubmit=${submitting(draw)}>
      <label>${sampled ? "More documents" : "Documents"}
        <input type="number" min="1" max=${documents - sampled} value=${typed}
          onInput=${(event) => setTyped(event.target.value)} required /></label>
      ${
        !sampled &&
        strata.length > 0 &&
        html`<${Choice} name="Give a fair share to each" value=${by} onChoose=${setBy}
        options=${[["", "No groups"], ...strata.map(({ name }) => [name, name])]} />`
      }
      ${
        sampled_coded > 0 &&
        html`<${Choice} name="Favour those where the model doubts" value=${focus} onChoose=${setFocus}
        options=${[["", "No label: a plain draw"], ...study.labels.map(({ name }) => [name, name])]} />`
      }
      <button class="primary">${sampled ? "Add to the sample" : "Draw the sample"}</button>
    </form>
    <${Progress} work=${work} onAgain=${draw} />`;
}

// `show` makes a step's card from its title and body. `otherwise` is the step when no more coding is needed.
export function MoreToCode({ study, refresh, act, show, otherwise }) {
  const { width, question } = study.choices;
  const work = useResult(
    "more-to-code",
    { width, question: { assume_random: question.assume_random } },
    study.revision,
  );
  const left = study.counts.documents - study.counts.coded;
  const short = Object.entries(work.result?.more ?? {})
    .filter(([, more]) => more !== 0)
    .sort(([, a], [, b]) => (b ?? Infinity) - (a ?? Infinity));
  const [label, more] = short.find(([, each]) => each !== null) ?? [];
  const margin = html`<${Choice} name="Precision wanted" value=${String(width * 50)}
    onChoose=${(points) => act("choose", { width: points / 50 })}
    options=${MARGINS.map((points) => [String(points), `Within ${points} points either way`])} />`;
  const table =
    short.length > 0 &&
    html`<details><summary>${counted(short.length, "label")} not yet that precise</summary>
    <${Scrolling} name="More to code"><table class="narrow">
      <thead><tr><th>Label</th><th class="number">More documents to code</th></tr></thead>
      <tbody>${short.map(
        ([name, each]) => html`<tr><th scope="row" dir="auto">${name}</th>
        <td class="number">${each === null ? `Even all ${number(left)} won’t do` : `about ${number(each)}`}</td></tr>`,
      )}</tbody>
    </table><//>
  </details>`;
  const progress = html`<${Progress} work=${work} />`;
  if (work.isBusy && !work.result)
    return show([
      "Working out whether more coding is needed",
      html`${progress}<p><a class="button" href="#findings">Read the findings so far</a></p>`,
    ]);
  if (!label) {
    const verdict =
      work.result?.more &&
      html`<div class="row">${margin}
      <p class="quiet grow">${
        short.length ? "More coding can’t bring every label that close." : "Every label’s share is known that closely."
      }</p></div>`;
    return show([otherwise[0], html`${otherwise[1]}${verdict}${table}${progress}`]);
  }
  return show([
    `Code about ${counted(more, "more document")} for “${label}”`,
    html`
    <p>Then its share will be known within ${width * 50} points either way. The findings are sound already, with wider intervals.</p>
    <${Drawing} study=${study} refresh=${refresh} size=${more} />
    <div class="row">${margin}
      <a class="button" href="#findings">Read the findings so far</a>
      <button onClick=${() => act("choose", { has_enough: true })}>This is precise enough</button>
    </div>
    ${table}${progress}`,
  ]);
}
