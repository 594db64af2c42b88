// A plot with its tables, the sentences behind a figure, and the command that gives the same figures.

import { Sentences } from "./sentences.js";
import { Card, Dialog, html, Notes, number, Scrolling, useState } from "./ui.js";
import { Progress, useResult } from "./work.js";

const PAGE = 20;
const KINDS = {
  counted: "Coded by people, and counted",
  taught: "Coded outside the random sample: they teach the model, and are not counted",
  predicted: "Found by the model, and not checked by anyone",
  disputed: "The coders differ",
  agreed: "Every coder gave it",
};
const isFigure = (cell) => /^[-−]?\d/.test(cell);

// The marks are for the mouse. The table under the plot offers the same to the keyboard.
function Plot({ plot, labels, onPick }) {
  const marks = plot.marks.filter((mark) => labels.some(({ name }) => name === mark.label));
  const place = ({ left, top, width, height }) =>
    Object.fromEntries(Object.entries({ left, top, width, height }).map(([side, share]) => [side, `${100 * share}%`]));
  return html`<${Scrolling} name=${plot.description}><div class="plot">
    <img src=${plot.picture} alt=${plot.description} />
    ${marks.map(
      (mark) =>
        html`<div class="mark" style=${place(mark)} title="Show the sentences" data-label=${mark.label}
          onClick=${() => onPick(mark)} />`,
    )}
  </div><//>`;
}

function Table({ table: { title, header, rows, group, is_open }, labels, onPick }) {
  const kinds = header.map((_, column) => (column && rows.some((row) => isFigure(row[column])) ? "number" : ""));
  const name = (label) =>
    labels.some((each) => each.name === label)
      ? html`<button class="link" title="Show the sentences"
        onClick=${() => onPick({ label, group })}><bdi>${label}</bdi></button>`
      : label;
  return html`<details open=${is_open}><summary>${title}</summary><${Scrolling} name=${title}><table class="figures">
    <thead><tr>${header.map((words, column) => html`<th scope="col" class=${kinds[column]}>${words}</th>`)}</tr></thead>
    <tbody>${rows.map(
      ([label, ...cells]) => html`<tr>
      <th scope="row">${name(label)}</th>${cells.map((cell, column) => html`<td class=${kinds[column + 1]}>${cell}</td>`)}
    </tr>`,
    )}</tbody>
  </table><//></details>`;
}

export function Part({ part, labels, isStale, onPick }) {
  return html`<${Card} title=${part.title} kind=${isStale ? "stale" : ""}
    aside=${html`<small>Click a figure or a label to read its sentences</small>`}>
    ${part.clear && html`<p>Clear differences, allowing for the number of comparisons:${!part.clear.length && " none."}</p>`}
    <${Notes} notes=${part.clear} />
    ${part.plot && html`<${Plot} plot=${part.plot} labels=${labels} onPick=${onPick} />`}
    ${part.tables.map(
      (table) => html`<${Table} key=${table.group ?? table.title} table=${table} labels=${labels} onPick=${onPick} />`,
    )}
    <${Notes} notes=${part.key} />
  <//>`;
}

export function Behind({ subject, asked, study, onClose }) {
  const [limit, setLimit] = useState(PAGE);
  const [chosen, choose] = useState(null);
  const work = useResult("behind", { ...asked, ...subject, limit }, study.revision);
  const kinds = Object.keys(KINDS).filter((kind) => work.result?.[kind]?.count);
  const kind = kinds.includes(chosen) ? chosen : kinds[0];
  const shown = work.result?.[kind];
  return html`<${Dialog} title=${subject.label + (subject.group ? `: ${subject.group}` : "")} kind="broad behind"
    onClose=${onClose}>
    <fieldset><legend class="unseen">Which sentences</legend>${kinds.map(
      (each) => html`<label class="check" key=${each}>
      <input type="radio" name="kind" checked=${each === kind}
        onChange=${() => choose(each)} /> ${KINDS[each]} (${number(work.result[each].count)})
    </label>`,
    )}</fieldset>
    <${Progress} work=${work} />
    ${work.result && !shown && html`<p>No sentence has this label here.</p>`}
    ${shown && html`<${Sentences} hits=${shown.hits} />`}
    <div class="buttons">
      ${shown?.count > limit && html`<button class="apart" onClick=${() => setLimit(limit * 3)}>Show more</button>`}
      <button onClick=${onClose}>Close</button>
    </div>
  <//>`;
}

export function Command({ lines, study }) {
  const [isCopied, setCopied] = useState(false);
  const text = lines.join("\n");
  return html`<details class="command" onToggle=${() => setCopied(false)}>
    <summary>${lines.length > 1 ? "The commands that give" : "The command that gives"} the same</summary>
    <pre><code>${text}</code></pre>
    <p class="quiet"><button class="link"
      onClick=${() => navigator.clipboard.writeText(text).then(() => setCopied(true))}>${isCopied ? "Copied" : "Copy"}</button>
      ${" "}· Run in <bdi class="path">${study.path.replace(/[^\\/]*$/, "")}</bdi></p>
  </details>`;
}
