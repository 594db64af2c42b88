// Export, the reasons for a suggestion, and the model's accuracy.

import { byId, fill, make, notify, onSubmit, openDialog, percent } from "../dom.js";
import { settled } from "./saving.js";
import { ask, current, labelOf, state } from "./state.js";

export function exportFile() {
  byId("export-result").textContent = "";
  openDialog("export");
}

onSubmit(byId("export").querySelector("form"), async ({ format, coded }) => {
  byId("export-result").textContent = "Writing…";
  let result = "";
  try {
    await settled();
    result = `Saved as ${(await ask("export", { suffix: format.value, only_coded: coded.checked })).path}`;
  } finally {
    byId("export-result").textContent = result;
  }
});

function reason({ key, score, suggested, features }) {
  const { name, hue, definition } = labelOf(key);
  const verdict = `${suggested ? "Suggested" : "Not suggested"} · score ${percent(score)} of 100`;
  return make(
    "section",
    { hue },
    make("div", { class: "split" }, make("h3", { dir: "auto" }, name), make("span", { class: "quiet" }, verdict)),
    definition && make("p", { class: "quiet", dir: "auto" }, definition),
    features.length
      ? make(
          "ul",
          { "aria-label": "What counts for it" },
          features.map((each) => make("li", { dir: "auto" }, each)),
        )
      : make("p", {}, "Nothing in the wording counts for it."),
  );
}

export async function why() {
  if (state.document.blind) return;
  const { sentence, text, labels, doubts } = current();
  try {
    const also = [...(labels ?? []), ...doubts];
    const { reasons } = await ask("why", { document: state.document.number, sentence, also });
    byId("why-text").textContent = text;
    fill(byId("why-list"), reasons.map(reason));
    if (!document.querySelector("dialog[open]")) openDialog("why");
  } catch (error) {
    notify(error.message);
  }
}

function drawModel(gains) {
  const { labels, verdicts } = state.status.model;
  const row = ({ key, name }) => {
    const { examples = "–", precision, recall, f1, verdict = "–", needs, source = "–" } = labels[key] ?? {};
    const gain = key in gains ? Math.round(100 * gains[key]).toLocaleString("en", { signDisplay: "exceptZero" }) : "–";
    const cells = [
      String(examples),
      ...[precision, recall, f1].map(percent),
      gain,
      needs ? `too few: needs ${needs}` : verdict,
      source,
    ];
    return make(
      "tr",
      {},
      make("th", { scope: "row" }, make("bdi", {}, name)),
      cells.map((cell) => make("td", {}, cell)),
    );
  };
  fill(byId("model-rows"), state.labels.map(row));
  fill(
    byId("model-verdicts"),
    Object.entries(verdicts).flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]),
  );
}

async function followOutlook() {
  const { text, labels = {}, waiting } = await ask("outlook").catch((error) => ({ text: error.message }));
  if (byId("model-outlook").textContent !== text) byId("model-outlook").textContent = text;
  drawModel(labels);
  if (waiting && byId("model").open) setTimeout(followOutlook, 1000);
}

export function model() {
  drawModel({});
  openDialog("model");
  followOutlook();
}
