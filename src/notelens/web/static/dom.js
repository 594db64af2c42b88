// Building the page. Strings only ever become text nodes, so markup in a document or a name stays text.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "hue") element.style.setProperty("--hue", value);
    else if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  if ("hue" in properties) element.classList.add("hued");
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export function fill(element, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  element.replaceChildren(fragment);
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const hueAt = (place) => (place * 137.5 + 250) % 360; // the golden angle keeps neighbours apart
export const percent = (share) => (share == null ? "–" : String(Math.round(share * 100)));

export function notify(message) {
  byId("notice").hidden = !message;
  byId("notice").firstElementChild.textContent = message;
}

export function announce(message) {
  byId("announcer").textContent = message;
}

export function openDialog(id) {
  for (const problem of byId(id).querySelectorAll(".problem")) problem.textContent = "";
  byId(id).showModal();
}

// Runs `work` with the form's fields, once at a time, and shows a failure inside the form.
export function onSubmit(form, work) {
  const problem = form.querySelector(".problem");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    if (problem) problem.textContent = "";
    try {
      await work(form.elements);
    } catch (error) {
      if (problem) problem.textContent = error.message;
      else notify(error.message);
    } finally {
      form.ariaBusy = "false";
    }
  };
}
