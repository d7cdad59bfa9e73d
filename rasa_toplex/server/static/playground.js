// Talks to the server. Its addresses are relative, so the page also works under a proxy's prefix.

import { element, entityTag, highlighted, matchItem, note, rankingItems, treeItem, words } from "./drawing.js";

const TYPING_PAUSE_MS = 80;
const NO_PARSE = { text: "", entities: [], tree: [], top: "", lexicon_matches: [] };

const byId = (id) => document.getElementById(id);
let entries = []; // added on this page: { entity, text, stored }
let latestParse = 0;
let typingTimer;

async function ask(method, path, body, headers = {}) {
  const reply = await fetch(path, {
    method,
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const data = await reply.json().catch(() => null);
  if (!reply.ok || !data) throw new Error(data?.message ?? `The server answered ${reply.status}.`);
  return data;
}

function askParse(text, known) {
  const own = known.filter((entry) => !entry.stored);
  const textsOf = (entity) => own.filter((entry) => entry.entity === entity).map((entry) => entry.text);
  const lexicon = Object.fromEntries(own.map(({ entity }) => [entity, textsOf(entity)]));
  return ask("POST", "model/parse", { text, metadata: { lexicon } });
}

function changeStore(entity, change) {
  // A header holds bytes, one for each character: send the token as UTF-8.
  const token = String.fromCharCode(...new TextEncoder().encode(byId("token").value.trim()));
  return ask("PATCH", `lexicons/${encodeURIComponent(entity)}`, change, { Authorization: `Bearer ${token}` });
}

async function parse() {
  const mine = ++latestParse;
  const text = byId("message").value;
  const started = performance.now();
  let result = NO_PARSE;
  let problem = "";
  try {
    if (text.trim()) result = await askParse(text, entries);
  } catch (error) {
    problem = error.message;
  }
  if (mine !== latestParse) return; // a slow reply must not replace a newer one
  byId("parse-problem").textContent = problem;
  showParse(result, performance.now() - started);
}

function showParse(result, milliseconds) {
  byId("highlighted").replaceChildren(...(result.text ? highlighted(result) : []));
  byId("ranking").replaceChildren(...rankingItems(result));
  byId("tree").replaceChildren(...result.tree.map(treeItem));
  byId("top").textContent = result.top;
  byId("matches").replaceChildren(...result.lexicon_matches.map(matchItem));
  byId("json").textContent = result.text ? JSON.stringify(result, null, 2) : "";
  byId("duration").textContent = result.text ? `${Math.round(milliseconds)} ms round trip` : "";
}

async function addEntry() {
  const entity = byId("entry-entity").value;
  const text = byId("entry-text").value.trim();
  const stored = byId("entry-store").checked;
  const entry = { entity, text, stored };
  if (stored) {
    const value = byId("entry-value").value.trim();
    await changeStore(entity, { add: [value ? { text, value } : text] });
  } else {
    await askParse("", [...entries, entry]); // an entry that the server refuses is not kept
  }
  const same = (other) => other.entity === entity && other.text === text && other.stored === stored;
  entries = [...entries.filter((other) => !same(other)), entry];
  byId("entry-text").value = byId("entry-value").value = "";
}

async function removeEntry(entry) {
  if (entry.stored) await changeStore(entry.entity, { remove: [entry.text] });
  entries = entries.filter((other) => other !== entry);
}

async function editEntries(edit) {
  try {
    await edit();
    byId("entry-problem").textContent = "";
    byId("entries").replaceChildren(...entries.map(entryItem));
    await parse();
  } catch (error) {
    byId("entry-problem").textContent = error.message;
  }
}

function entryItem(entry) {
  const remove = element("button", "", "×");
  remove.ariaLabel = remove.title = `Remove ${entry.text}${entry.stored ? " from the store" : ""}`;
  remove.addEventListener("click", () => editEntries(() => removeEntry(entry)));
  return element("li", "", entityTag(entry.entity), words(entry.text), note(entry.stored ? "stored" : ""), remove);
}

function showModel({ component, intents, entities, lexicon_routes: routesOpen }) {
  const count = (names, one, many) => `${names.length} ${names.length === 1 ? one : many}`;
  byId("model").textContent = [
    component,
    count(intents, "intent", "intents"),
    count(entities, "entity type", "entity types"),
  ].join(" · ");
  byId("tree-title").textContent = component === "HermitTagger" ? "Frames" : "Tree";
  byId("entry-entity").replaceChildren(...entities.map((entity) => new Option(entity, entity)));
  byId("entry-fields").disabled = !entities.length;
  byId("entry-store").disabled = !routesOpen;
  if (!entities.length) byId("entry-hint").textContent = "This model has no entity types.";
  else if (!routesOpen) byId("entry-hint").append(" To store entries, start the server with TOPLEX_TOKEN set.");
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit("message-form", parse);
onSubmit("entry-form", () => editEntries(addEntry));
byId("message").addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(parse, TYPING_PAUSE_MS);
});
byId("entry-store").addEventListener("change", (event) => {
  byId("store-fields").hidden = !event.target.checked;
});
ask("GET", "status").then(showModel, (error) => {
  byId("parse-problem").textContent = error.message;
});
