// Asking the server for answers and for background work, and showing how the work is going.

import { html, number, post, Problem, useEffect, useRef, useState } from "./ui.js";

const LOOK_AGAIN = 2000; // milliseconds, so that another tab's coding shows here
const watched = new Set(); // the jobs that a screen shows, which the tray then leaves out
const isUnderWay = (job) => ["waiting", "running", "finishing"].includes(job?.state);

// The latest answer of api/PATH, kept fresh while the tab is in view.
export function useAnswer(path) {
  const [state, setState] = useState({});
  const latest = useRef(0);
  async function refresh() {
    const turn = ++latest.current;
    const news = await post(path).then(
      (answer) => ({ answer, error: "" }),
      ({ message }) => ({ error: message }),
    );
    if (turn === latest.current) setState((old) => ({ ...old, ...news }));
  }
  useEffect(() => {
    let timer;
    let isOver = false;
    (async function look() {
      if (!document.hidden || !latest.current) await refresh();
      if (!isOver) timer = setTimeout(look, LOOK_AGAIN);
    })();
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [path]);
  return { ...state, refresh };
}

// For a button: `run` does one thing at a time, and keeps its failure in `error`.
export function useAction() {
  const [error, setError] = useState("");
  const isBusy = useRef(false);
  async function run(work) {
    if (isBusy.current) return;
    isBusy.current = true;
    setError("");
    await work().catch(({ message }) => setError(message));
    isBusy.current = false;
  }
  return { run, error };
}

// `start(path, body)` begins a job and resolves to its result, or to undefined if it failed, was cancelled or
// was overtaken. Leaving the screen stops the watching, never the work.
export function useWork() {
  const [state, setState] = useState({});
  const latest = useRef(0);
  useEffect(() => () => latest.current++, []);
  async function start(path, body) {
    const turn = ++latest.current;
    const again = () => start(path, body);
    let job = { state: "waiting", title: "Starting", steps: [] };
    const show = (news) => turn === latest.current && setState((old) => ({ result: old.result, job, again, ...news }));
    show();
    try {
      job = await post(path, body);
      while (isUnderWay(job) && turn === latest.current) {
        watched.add(job.number);
        show();
        job = await post("job", { number: job.number });
      }
      show({ result: job.result });
    } catch ({ message }) {
      show({ job: { state: "failed", error: message }, result: null });
    }
    // One that has ended stays, or the tray's older list would show it for a moment as still running.
    if (isUnderWay(job)) watched.delete(job.number);
    return turn === latest.current && job.state === "done" ? job.result : undefined;
  }
  function forget() {
    latest.current++;
    setState({});
  }
  return { ...state, isBusy: isUnderWay(state.job), start, forget };
}

// The result of a job that is started again whenever `body` or `basis` changes. A null body asks for nothing.
export function useResult(path, body, basis = null, delay = 0) {
  const work = useWork();
  useEffect(() => {
    const timer = setTimeout(() => (body ? work.start(path, body) : work.forget()), delay);
    return () => clearTimeout(timer);
  }, [path, JSON.stringify([body, basis])]);
  return work;
}

function Bar({ job }) {
  const step = job.steps.find(({ total }) => total) ?? job.steps.at(-1);
  const amount = step?.total
    ? `, ${Math.floor((100 * step.done) / step.total)}%`
    : step?.done
      ? `, ${number(step.done)}`
      : "";
  const words = step ? `${job.title}: ${step.description.toLowerCase()}${amount}` : `${job.title}…`;
  return html`<div class="working">
    <div><span>${words}</span><progress aria-label=${job.title} max=${step?.total}
      value=${step?.total ? step.done : null} /></div>
    <button type="button" disabled=${!job.number || job.state === "finishing"} aria-label="Cancel: ${job.title}"
      onClick=${() => post("cancel", { number: job.number })}>Cancel</button>
  </div>`;
}

// Progress with Cancel while a job runs, and then why it gave nothing, if it did not.
export function Progress({ work: { job, again }, onAgain = again }) {
  const retry = html`<button type="button" class="link" onClick=${() => onAgain()}>Try again</button>`;
  return html`<div class="progress">
    ${isUnderWay(job) && html`<${Bar} job=${job} />`}
    <span class="unseen" role="status">${job?.state === "done" && `${job.title}: done`}</span>
    ${job?.state === "cancelled" && html`<p class="quiet" role="status">Cancelled. ${retry}</p>`}
    ${job?.state === "failed" && html`<${Problem}>${job.error} ${retry}<//>`}
  </div>`;
}

// Work begun on another screen, or in a tab since closed.
export function Tray() {
  const jobs = (useAnswer("jobs").answer ?? []).filter(
    (job) => isUnderWay(job) && job.seconds > 1 && !watched.has(job.number),
  );
  return (
    jobs.length > 0 &&
    html`<aside class="tray" aria-label="Work in the background">
    ${jobs.map((job) => html`<${Bar} key=${job.number} job=${job} />`)}
  </aside>`
  );
}
