"use strict";
const byId = (id) => document.getElementById(id);
const [list, filters, search, more, count] = ["documents", "filters", "search", "more", "status"].map(byId);
const atOnce = Number(list.dataset.atOnce);
const about = JSON.parse(byId("about").textContent);
// Each document's HTML was escaped when the file was written.
const all = [...list.children]
  .map((article) => [JSON.parse(article.dataset.labels), article.innerHTML])
  .concat(JSON.parse(byId("rest").textContent))
  .map(([labels, html]) => ({ labels, html }));
const WRITING = "h2, p > :first-child";
let matching = all;
let sought = "";

// Searching ignores case, accents, the kind of quotation mark and the kind of space.
const folded = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("ς", "σ")
    .replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ");

// An inert template parses a document without laying it out, which keeps a search of thousands quick.
const parser = document.createElement("template");
function searchable(html) {
  parser.innerHTML = html;
  return folded([...parser.content.querySelectorAll(WRITING)].map((part) => part.textContent).join(" "));
}

function* foundIn(article) {
  let text = "";
  const places = []; // for each character of `text`, its node and where it starts and ends there
  for (const part of article.querySelectorAll(WRITING)) {
    const nodes = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    const add = (letters, place) => {
      if (letters === " " && text.endsWith(" ")) return;
      text += letters;
      places.push(...Array(letters.length).fill(place));
    };
    for (let node; (node = nodes.nextNode()); ) {
      let start = 0;
      for (const letter of node.data) add(folded(letter), [node, start, (start += letter.length)]);
    }
    add(" ", null);
  }
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + sought.length)) {
    const [first, last] = [places[at], places[at + sought.length - 1]];
    const range = new Range();
    range.setStart(first[0], first[1]);
    range.setEnd(last[0], last[2]);
    yield range;
  }
}

// A browser from before 2025 may not colour the matches, and still finds them.
const [found, current] = ["found", "current"].map((name) => {
  const ranges = new (window.Highlight ?? Set)();
  CSS.highlights?.set(name, ranges);
  return ranges;
});

function showUpTo(last) {
  const before = list.children.length;
  const added = matching.slice(before, last);
  list.insertAdjacentHTML("beforeend", added.map(({ html }) => `<article>${html}</article>`).join(""));
  for (const article of sought ? [...list.children].slice(before) : []) {
    for (const range of foundIn(article)) found.add(range);
  }
  const [shown, matches, total] = [list.children, matching, all].map((each) => each.length.toLocaleString("en"));
  const noun = all.length === 1 ? "document" : "documents";
  more.hidden = shown === matches;
  count.textContent =
    (matching === all ? `${total} ${noun}.` : `${matches} of ${total} ${noun}.`) +
    (more.hidden ? "" : ` The first ${shown} are shown.`) +
    (found.size ? " Enter goes to the next match." : "");
}

function choose() {
  const chosen = [...filters.querySelectorAll(":checked")].map((box) => Number(box.value));
  sought = folded(search.value).trim();
  matching = all;
  if (chosen.length) matching = matching.filter(({ labels }) => labels.some((label) => chosen.includes(label)));
  if (sought) matching = matching.filter((each) => (each.text ??= searchable(each.html)).includes(sought));
  const lit = about.flatMap(({ above }, label) => ([label, ...above].some((each) => chosen.includes(each)) ? `on${label}` : []));
  list.className = chosen.length ? ["filtered", ...lit].join(" ") : "";
  list.replaceChildren();
  found.clear();
  current.clear();
  showUpTo(atOnce);
  if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
}

function reason(tag, name) {
  const { definition, threshold, verdict } = about[name.slice(1)];
  const [writing, score] = [tag.closest("p").firstChild, tag.querySelector("small")?.textContent];
  // Marks that touch are one region, which another label's marks cut into pieces.
  const nodes = document.createTreeWalker(writing, NodeFilter.SHOW_TEXT);
  const pieces = [""];
  for (let node; (node = nodes.nextNode()); ) {
    pieces.push(node.parentElement.closest(`mark.${name}`) ? pieces.pop() + node.data : "");
  }
  const regions = pieces.filter(Boolean);
  return [
    `${tag.firstChild.textContent}.`,
    score && `The model's score is ${score}${threshold ? `, and it gives this label above ${threshold}` : ""}.`,
    regions[0] === writing.textContent
      ? "It rests on the whole of this text."
      : `The words behind it: ${regions.map((words) => `“${words}”`).join(", ")}.`,
    verdict && `The model's verdict on this label: ${verdict}.`,
    definition && `Definition: ${definition}`,
  ].filter(Boolean).join(" ");
}

list.addEventListener("click", ({ target }) => {
  const tag = target.closest("button.tag");
  if (!tag) return;
  if (tag.why?.isConnected) tag.why.remove();
  else {
    const name = tag.classList[1];
    tag.why = Object.assign(document.createElement("div"), { className: `why ${name}`, role: "note", textContent: reason(tag, name) });
    tag.closest("p").after(tag.why);
  }
  tag.ariaExpanded = tag.why.isConnected;
});

filters.addEventListener("change", choose);
search.addEventListener("input", choose);
search.addEventListener("keydown", ({ key, shiftKey }) => {
  if (key !== "Enter" || !found.size) return;
  const next = [...found].indexOf([...current][0]) + (shiftKey ? -1 : 1);
  if (next === found.size) showMore();
  const range = [...found].at(next % found.size);
  current.clear();
  current.add(range);
  scrollBy(0, range.getBoundingClientRect().top - innerHeight / 2);
});
// The browser's own find would miss the documents that are not shown yet.
window.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "f" && list.children.length < all.length) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

const showMore = () => showUpTo(list.children.length + atOnce);
more.addEventListener("click", showMore);
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMore(), { rootMargin: "800px" }).observe(more);
window.addEventListener("beforeprint", () => showUpTo(matching.length));
showUpTo(atOnce);
