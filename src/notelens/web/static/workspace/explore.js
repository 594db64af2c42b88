// Finding sentences by meaning, and more like one of them, with no model trained.

import { Models } from "./models.js";
import { Nearest } from "./sentences.js";
import { Card, html, submitting, useRef, useState } from "./ui.js";

const PAGE = 20;
const MOST = 200;

export function Explore({ study, refresh }) {
  // Kept with this entry of the tab's history, so that Back from a document returns to the same search.
  const [asked, setAsked] = useState(history.state ?? {});
  const quote = useRef();
  function ask(next) {
    history.replaceState(next, "");
    setAsked(next);
  }
  const like = ({ sentence, text }) => {
    ask({ query: { sentence }, like: text, limit: PAGE });
    setTimeout(() => quote.current.focus());
  };
  return html`
    <${Card} title="Find sentences">
      <form class="row" role="search"
        onSubmit=${submitting(({ words }) => ask({ query: { text: words.value }, limit: PAGE }))}>
        <label class="grow">${study.has_models ? "Say in your own words what you are looking for" : "Words to look for"}
          <input name="words" defaultValue=${asked.query?.text} maxlength="2000" autocomplete="off"
            dir="auto" required /></label>
        <button class="primary">Find</button>
      </form>
      ${
        asked.like &&
        html`<blockquote ref=${quote} tabindex="-1" dir="auto"><small>More like</small> ${asked.like}</blockquote>`
      }
      <${Nearest} query=${asked.query} limit=${asked.limit} study=${study} onLike=${like}
        onMore=${asked.limit < MOST && (() => ask({ ...asked, limit: asked.limit + PAGE }))} />
    <//>
    ${!study.has_models && html`<${Models} study=${study} refresh=${refresh} />`}`;
}
