// A list of the study's sentences, each with a way into its document.

import { counted, html, number } from "./ui.js";
import { Progress, useResult } from "./work.js";

export function Sentences({ hits, onLike }) {
  return html`<ol class="sentences">${hits.map(
    (hit) => html`<li key=${hit.sentence}>
    <p dir="auto" id="sentence-${hit.sentence}">${hit.text}</p>
    <div class="about">
      <a href="../#document=${hit.document}&sentence=${hit.sentence}"
        aria-describedby="sentence-${hit.sentence}">Open <bdi>${hit.name}</bdi></a>
      ${
        onLike &&
        html`<button type="button" class="link" aria-describedby="sentence-${hit.sentence}"
          onClick=${() => onLike(hit)}>More like this</button>`
      }
      ${hit.note && html`<small>${hit.note}</small>`}
    </div>
  </li>`,
  )}</ol>`;
}

// The sentences nearest to `query`, which is {text} or {sentence}. Once the models are downloaded they are found by
// meaning, at first among the sentences that have been read so far.
export function Nearest({ query, limit, study, delay, onLike, onMore }) {
  const reading = useResult("index", study.has_models ? {} : null, study.basis);
  const step = reading.job?.steps?.[0];
  const tenthsRead = reading.isBusy && step?.total ? Math.floor((10 * step.done) / step.total) : reading.job?.state;
  const search = useResult("nearest", query && { ...query, limit }, [study.basis, study.has_models, tenthsRead], delay);
  const found = search.result;
  return html`
    <${Progress} work=${reading} />
    <${Progress} work=${search} />
    ${
      found &&
      html`
      <p class="quiet" role="status">
        ${found.hits.length ? `The nearest ${number(found.hits.length)}` : "Nothing was found"} by ${found.by}, among
        ${found.searched < found.total ? ` the first ${number(found.searched)} of ` : " "}${counted(found.total, "sentence")}.
        ${found.held_back > 0 && " Documents of the random sample stay out until they are coded."}
      </p>
      <${Sentences} hits=${found.hits} onLike=${onLike} />
      ${onMore && found.hits.length === limit && html`<p><button onClick=${onMore}>Show more</button></p>`}`
    }`;
}
