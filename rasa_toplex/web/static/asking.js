// Talks to the server. Addresses are relative, so a page also works under a proxy's prefix.

const PATIENCE_MS = 5000;

// The reply's JSON, or an Error whose message is fit to show. It has `status` if a reply came.
export async function ask(method, path, body, { headers = {}, signal, patience = PATIENCE_MS } = {}) {
  const timeout = AbortSignal.timeout(patience);
  let reply, text;
  try {
    reply = await fetch(path, {
      method,
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(body),
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    text = await reply.text();
  } catch {
    throw new Error(
      timeout.aborted ? `The server has not answered in ${patience / 1000} seconds.` : "The server cannot be reached.",
    );
  }
  const data = reply.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (reply.ok && data) return data;
  throw Object.assign(new Error(data?.message ?? `The server answered ${reply.status}.`), { status: reply.status });
}
