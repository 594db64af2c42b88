// Drawing the random sample, drawing more, and taking a draw back.

import { byId, counted, notify, onSubmit, openDialog } from "../dom.js";
import { confirm } from "./pausing.js";
import { settled } from "./saving.js";
import { ask, state } from "./state.js";
import { enterQueue, refresh, travel } from "./travel.js";

const USUAL_SIZE = 100;
const FEW = 30; // documents; fewer give intervals too wide to be of use
const form = byId("sample").querySelector("form");

export async function sample() {
  try {
    await settled().then(refresh);
    byId("sample-back").hidden = Boolean((await ask("sample")).stays);
  } catch (error) {
    return notify(error.message);
  }
  const { documents, sampled, sampled_coded: coded, outside_sample: outside } = state.status.progress;
  const late = outside
    ? ` ${counted(outside, "document")} came after it was drawn; draw more so that they have their chance.`
    : "";
  byId("sample-text").textContent = sampled
    ? `It holds ${sampled.toLocaleString("en")} of ${counted(documents, "document")}, and ${coded.toLocaleString("en")} of those are coded.${late}`
    : "Its documents are coded without suggestions, also those that you have already coded with them.";
  byId("sample-label").textContent = sampled ? "How many more documents?" : "How many documents?";
  Object.assign(form.elements.size, { max: documents - sampled, value: Math.min(USUAL_SIZE, documents - sampled) });
  openDialog("sample");
  form.elements.size.select();
}

async function goToSample() {
  byId("sample").close();
  await travel(() => enterQueue("sample"));
}

onSubmit(form, async ({ size }) => {
  const { documents, sampled } = state.status.progress;
  const isFew = sampled + size.valueAsNumber < Math.min(FEW, documents);
  const text = `${isFew ? "That is too few for a useful interval. " : ""}You can take the draw back until you code one of them, and draw more at any time.`;
  if (!(await confirm(`Draw ${counted(size.valueAsNumber, "document")}?`, text, "Draw"))) return;
  await ask("draw-sample", { size: size.valueAsNumber });
  await goToSample();
});

byId("sample-back").onclick = () =>
  ask("take-back-sample").then(goToSample, (error) => (form.querySelector(".problem").textContent = error.message));
