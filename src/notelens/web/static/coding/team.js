// Each coder's progress, and how well the coders agree.

import { byId, counted, fill, make, openDialog } from "../dom.js";
import { settled } from "./saving.js";
import { ask, remember, state } from "./state.js";
import { refresh } from "./travel.js";

const figure = (value) => value?.toFixed(2) ?? "–";
const row = (name, ...cells) =>
  make(
    "tr",
    {},
    make("th", { scope: "row" }, make("bdi", {}, name)),
    cells.map((cell) => make("td", { class: "number" }, cell)),
  );
const wasGiven = ([, figures]) => figures.positive_agreement != null;
const agreementRow = ([name, { kappa, intervals, positive_agreement: positive }]) =>
  row(name, figure(kappa), intervals?.kappa?.map(figure).join(" to ") ?? "–", figure(positive));

export async function team() {
  byId("agreement").hidden = true;
  byId("agreement-text").textContent = "Working out the agreement…";
  openDialog("team");
  try {
    await settled().then(refresh);
    const { coders, to_settle: unsettled } = state.status.progress;
    fill(
      byId("team-rows"),
      Object.entries({ [state.coder]: 0, ...coders }).map(([name, count]) => row(name, count.toLocaleString("en"))),
    );
    const { overall, labels, sentences } = await ask("agreement");
    byId("agreement-text").textContent = overall
      ? `Agreement on the ${counted(sentences, "sentence")} coded more than once, before any settlement. Left to settle: ${counted(unsettled, "document")}.`
      : "No sentence has been coded by two people yet. A second coder finds the first one’s documents under “Double-code”.";
    if (overall)
      fill(
        byId("agreement").tBodies[0],
        [["All labels", overall], ...Object.entries(labels).filter(wasGiven)].map(agreementRow),
      );
    byId("agreement").hidden = !overall;
  } catch (error) {
    byId("agreement-text").textContent = error.message;
  }
}

byId("team-switch").onclick = () => {
  state.batch.clear();
  remember(null);
  location.reload();
};
