// Adding files, to a new study or an open one. The server keeps the draft, so a closed tab loses nothing.

import { InputCard, Question } from "./input-card.js";
import { Card, counted, html, Notes, number, post, Problem, submitting, useEffect, useRef, useState } from "./ui.js";
import { chosenFiles, droppedFiles, upload } from "./upload.js";
import { Progress, useAction, useAnswer, useResult, useWork } from "./work.js";

function leftOut(names) {
  const kinds = new Set(names.map((name) => name.match(/\.\w{1,8}$/)?.[0].toLowerCase() ?? "no extension"));
  return names.length > 0 && `Left out ${counted(names.length, "file")} that can’t be read (${[...kinds].join(", ")}).`;
}

function DropZone({ suffixes, onAdded }) {
  const [files, folder, stopper] = [useRef(), useRef(), useRef()];
  const [copying, setCopying] = useState(null);
  const [skipped, setSkipped] = useState([]);
  const [isOver, setOver] = useState(false);
  const { run, error } = useAction();
  const add = (found) =>
    run(async () => {
      stopper.current = new AbortController();
      setSkipped([]);
      setCopying({});
      try {
        setSkipped(await upload(await found, suffixes, setCopying, stopper.current.signal));
        await onAdded();
      } finally {
        setCopying(null);
      }
    });
  // Anywhere on the page, since a near miss would open the file in this tab instead.
  useEffect(() => {
    document.ondragover = (event) => {
      event.preventDefault();
      setOver(true);
    };
    document.ondragleave = () => setOver(false);
    document.ondrop = (event) => {
      event.preventDefault();
      setOver(false);
      add(droppedFiles(event.dataTransfer));
    };
    return () => (document.ondragover = document.ondragleave = document.ondrop = null);
  }, []);
  function onChange({ target }) {
    add(chosenFiles(target));
    target.value = "";
  }
  return html`<section class="drop ${isOver ? "over" : ""}" aria-label="Add files">
    <p><strong>Drop files or folders here</strong></p>
    <p class="quiet">Documents (Word, PDF, text), spreadsheets, a case sheet, a codebook, or a project from NVivo, ATLAS.ti or MAXQDA.
      Your browser may say “upload”, but the files go only to notelens, on this computer.</p>
    <div class="row">
      <button onClick=${() => files.current.click()}>Choose files</button>
      <button onClick=${() => folder.current.click()}>Choose a folder</button>
    </div>
    <input ref=${files} id="files" type="file" multiple hidden accept=${suffixes.join()} onChange=${onChange} />
    <input ref=${folder} id="folder" type="file" webkitdirectory hidden onChange=${onChange} />
    ${
      copying &&
      html`<div class="working">
      <div><span>Copying files${copying.total ? `: ${number(copying.done)} of ${number(copying.total)}` : "…"}</span>
        <progress aria-label="Copying files" max=${copying.total} value=${copying.done} /></div>
      <button onClick=${() => stopper.current.abort()}>Cancel</button>
    </div>`
    }
    <p role="status">${leftOut(skipped)}</p>
    <${Problem}>${error}<//>
  </section>`;
}

function Finish({ seen, name, isReady, onAnswer, onFinish }) {
  const waiting = seen.inputs.filter((input) => input.question || input.error).length;
  const plea = `${counted(waiting, "file")} above ${waiting > 1 ? "need" : "needs"} your answer first.`;
  return html`<${Card} title="Together" kind=${seen.understood ? "next" : "asking"}>
    <p role="status">${seen.understood ?? (waiting > 0 && plea)}</p>
    ${
      seen.question &&
      html`<${Question} question=${seen.question} onAnswer=${(answer) => onAnswer(seen.question.key, answer)} />`
    }
    <${Problem}>${seen.error}<//>
    <${Notes} notes=${seen.notes} />
    <form class="row" onSubmit=${submitting(({ title }) => onFinish(title?.value ?? ""))}>
      ${
        name !== undefined &&
        html`<label class="grow">Name of the study
        <input name="title" defaultValue=${name || seen.inputs[0].name.replace(/\.\w+$/, "")} maxlength="80"
          autocomplete="off" required /></label>`
      }
      <button class="primary"
        disabled=${!isReady || !seen.understood}>${name === undefined ? "Add to the study" : "Create the study"}</button>
    </form>
  <//>`;
}

// `name` is the name to offer a new study; an open study gives none.
export function Importing({ name, onDone }) {
  const { answer: draft, refresh } = useAnswer("draft");
  const look = useResult("look", draft?.inputs ? {} : null, draft?.version);
  // Watched from here, since the draft empties, and its cards go, before the work is reported done.
  const finishing = useWork();
  const finish = (started) => started.then((result) => result && refresh().then(() => onDone(result)));
  const [error, setError] = useState("");
  const changes = useRef(Promise.resolve());
  function change(path, body) {
    setError("");
    changes.current = changes.current.then(() => post(path, body)).then(refresh, ({ message }) => setError(message));
  }
  const answer = (key, body) => change("answer", { key, ...body });
  const seen = draft?.inputs > 0 && look.result;
  const isReady = !look.isBusy && seen?.version === draft?.version;
  return (
    draft &&
    html`
    <${DropZone} suffixes=${draft.suffixes} onAdded=${refresh} />
    <${Progress} work=${look} />
    <${Problem}>${error}<//>
    ${
      seen &&
      seen.inputs.map(
        (input) => html`<${InputCard} key=${input.key} input=${input}
      onAnswer=${(body) => answer(input.key, body)} onRemove=${() => change("remove-input", { key: input.key })} />`,
      )
    }
    ${
      seen &&
      html`<${Finish} seen=${seen} name=${name} isReady=${isReady} onAnswer=${answer}
      onFinish=${(title) => finishing.isBusy || finish(finishing.start("finish-draft", { name: title }))} />`
    }
    <${Progress} work=${finishing} onAgain=${() => finish(finishing.again())} />
    ${
      draft.inputs > 0 &&
      html`<p><button class="link" onClick=${() => change("clear-draft")}>Remove all these files</button></p>`
    }`
  );
}
