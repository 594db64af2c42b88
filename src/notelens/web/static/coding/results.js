// What the last search found. It comes a page at a time.

import { ask } from "./state.js";

export const results = { query: null, hits: [], sentences: 0, documents: 0, hidden: 0, left: 0 };

export async function find(query) {
  Object.assign(results, await ask("search", query), { query });
}

// Adds the next page, and returns its hits. The last one listed is the place, since recoding may shorten the list.
export async function findMore() {
  const { hits, left } = await ask("search", { ...results.query, after: results.hits.at(-1).sentence });
  results.hits.push(...hits);
  results.left = left;
  return hits;
}

// The first hit in the document that follows this one.
export async function hitAfter(number) {
  for (;;) {
    const last = results.hits.findLastIndex((hit) => hit.document === number);
    if (last + 1 < results.hits.length) return results.hits[last + 1];
    if (!results.left) return null;
    await findMore();
  }
}
