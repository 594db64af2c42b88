// Fetching the pretrained models, after saying what that fetches.

import { Card, Dialog, html, number, Problem, useState } from "./ui.js";
import { Progress, useResult, useWork } from "./work.js";

function Offer({ onAgree, onClose }) {
  const [multilingual, setMultilingual] = useState(false);
  const asking = useResult("download-offer", { multilingual });
  const offer = asking.result;
  const size = offer?.models.reduce((sum, model) => sum + model.megabytes, 0);
  return html`<${Dialog} title="Download the language models" kind="broad" onClose=${onClose}>
    <p>notelens fetches these public models from huggingface.co, once.
      None of your text is sent.</p>
    <label class="check"><input type="checkbox" checked=${multilingual} onChange=${() => setMultilingual(!multilingual)} />
      My documents are not all in English</label>
    <${Progress} work=${asking} />
    ${
      offer &&
      html`
      ${
        size
          ? html`<table>
        <thead><tr><th>Model</th><th>What it is for</th><th>Licence</th><th class="number">MB</th></tr></thead>
        <tbody>${offer.models.map(
          (model) => html`<tr>
          <th scope="row">${model.name}</th><td>${model.purpose}</td>
          <td>${model.licence}</td><td class="number">${number(model.megabytes)}</td>
        </tr>`,
        )}</tbody>
      </table>`
          : html`<p>These are already on this computer.</p>`
      }
      <p class="quiet">They are kept in <bdi class="path">${offer.folder}</bdi>. For a
        computer with no network, copy that folder from another.</p>
      <${Problem}>${offer.problem}<//>`
    }
    <div class="buttons">
      <button onClick=${onClose}>Not now</button>
      <button class="primary" disabled=${!size || asking.isBusy || offer.problem} onClick=${() => onAgree(multilingual)}>
        Download${size ? ` ${number(size)} MB` : ""}</button>
    </div>
  <//>`;
}

export function Models({ study, refresh }) {
  const [isOpen, setOpen] = useState(false);
  const fetching = useWork();
  function agree(multilingual) {
    setOpen(false);
    fetching.start("download", { multilingual }).then(refresh);
  }
  return html`<${Card} title="Language models">
    <p>${
      study.has_models
        ? "The language models are on this computer, so notelens finds sentences by their meaning and learns from your definitions."
        : "For now notelens matches words. With a one-time download it finds sentences by meaning, " +
          "learns from your definitions, and needs less coding."
    }</p>
    <p><button onClick=${() => setOpen(true)}>${study.has_models ? "Add other languages" : "See what it downloads"}</button></p>
    <${Progress} work=${fetching} onAgain=${() => setOpen(true)} />
    ${isOpen && html`<${Offer} onAgree=${agree} onClose=${() => setOpen(false)} />`}
  <//>`;
}
