// Asking the server. All requests are POSTs, so that no text is ever in an address.

const STOPPED =
  "notelens has stopped, or was started again. What was saved is safe. Each start has a new address: " +
  "carry on in the tab that it opens, or at the address that it prints, and close this one.";

// Resolves to the answer of api/PATH. A failure's message is fit to show; `isStopped` marks a server that has gone.
export async function post(path, body = {}) {
  const response = await fetch(new URL(`api/${path}`, import.meta.url), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => null);
  if (!response || response.status === 403) throw Object.assign(new Error(STOPPED), { isStopped: true });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? "Something went wrong. The window that runs notelens says more.");
  return answer;
}
