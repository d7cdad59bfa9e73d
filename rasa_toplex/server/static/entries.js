// The card for lexicon entries: this page's own, and those that the server's store really holds.

import { ask } from "./asking.js";
import { element, entityTag, valueNote, words } from "./drawing.js";
import { afterPause, bearer, byId, onSubmit, setOptions } from "./fields.js";

const TYPING_PAUSE_MS = 300;
const STORE_PATIENCE_MS = 30000;

let own = []; // { entity, text }
let search = "";
let latestListing = 0;
let editing = false;
let onChange;

function lexiconOf(entries) {
  const textsOf = (entity) => entries.filter((entry) => entry.entity === entity).map((entry) => entry.text);
  return Object.fromEntries(entries.map(({ entity }) => [entity, textsOf(entity)]));
}

export const ownLexicon = () => lexiconOf(own);

function askStore(method, entity, change, query = "") {
  const options = { headers: bearer("token"), patience: STORE_PATIENCE_MS };
  return ask(method, `lexicons/${encodeURIComponent(entity)}${query}`, change, options);
}

async function add() {
  const entity = byId("entry-entity").value;
  const text = byId("entry-text").value.trim().replace(/\s+/g, " ");
  if (!text) throw new Error("The text is blank. Type the entry as a user would say it.");
  if (byId("entry-store").checked) {
    const value = byId("entry-value").value.trim();
    await askStore("PATCH", entity, { add: [value ? { text, value } : text] });
    // In a long list, the new entry would be out of sight.
    search = (await askStore("GET", entity, undefined, "?search=")).more ? text : "";
  } else {
    const isTwin = (other) => other.entity === entity && other.text.toLowerCase() === text.toLowerCase();
    const entries = [...own.filter((other) => !isTwin(other)), { entity, text }];
    // An entry that the server refuses is not kept.
    const probe = { text: "", metadata: { lexicon: lexiconOf(entries) } };
    await ask("POST", "model/parse", probe, { headers: bearer("parse-token", "token") });
    own = entries;
  }
  byId("entry-text").value = byId("entry-value").value = "";
}

async function edit(change) {
  if (editing) return;
  editing = true;
  try {
    await change();
    byId("entry-problem").textContent = "";
  } catch (error) {
    byId("entry-problem").textContent = error.message;
  }
  editing = false;
  byId("entries").replaceChildren(...own.map(ownItem));
  await Promise.all([listStore(), onChange()]);
}

function removeButton(label, remove) {
  const button = element("button", "", "×");
  button.ariaLabel = button.title = label;
  button.addEventListener("click", (event) => {
    // By the second click of a double click, another entry's button may be under the pointer.
    if (event.detail <= 1) edit(remove);
  });
  return button;
}

function ownItem(entry) {
  const remove = removeButton(`Remove ${entry.text}`, () => (own = own.filter((other) => other !== entry)));
  return element("li", "", entityTag(entry.entity), words(entry.text), remove);
}

function storedItem(entity, { text, value, value_in_force: inForce }) {
  const remove = removeButton(`Remove ${text} from the store`, () => askStore("PATCH", entity, { remove: [text] }));
  const winner = inForce !== null && inForce !== value && element("bdi", "", inForce);
  const overridden = winner ? element("span", "note overridden", "another source gives ", winner) : "";
  return element("li", "", words(text), value === null ? "" : valueNote(value), overridden, remove);
}

async function listStore() {
  const mine = ++latestListing;
  const entity = byId("entry-entity").value;
  byId("store").hidden = byId("store-fields").hidden = !byId("entry-store").checked;
  let found = [];
  let hint = "Give the token to see the stored entries.";
  if (byId("entry-store").checked && byId("token").value.trim()) {
    try {
      const listing = await askStore("GET", entity, undefined, `?${new URLSearchParams({ search })}`);
      found = listing.found;
      hint = describe(listing, entity);
    } catch (error) {
      hint = error.message;
    }
  }
  if (mine !== latestListing) return;
  byId("stored").replaceChildren(...found.map((entry) => storedItem(entity, entry)));
  byId("store-hint").textContent = hint;
}

function describe({ found, more }, entity) {
  const containing = search ? " that contain the text" : "";
  if (more) return `These are the first ${found.length} ${entity} entries${containing}. Type a text to find others.`;
  if (!found.length) return `The store has no ${entity} entries${containing}.`;
  return search ? `These are the ${entity} entries${containing}.` : "";
}

export function showEntryChoices({ entities, lexicon_routes: routesOpen }) {
  setOptions("entry-entity", entities.map((entity) => new Option(entity, entity)));
  own = own.filter(({ entity }) => entities.includes(entity));
  byId("entries").replaceChildren(...own.map(ownItem));
  byId("entry-fields").disabled = !entities.length;
  byId("entry-store").disabled = !routesOpen;
  byId("entry-store").checked &&= routesOpen;
  const toStore = routesOpen ? "" : " To store entries, start the server with TOPLEX_TOKEN set.";
  byId("entry-hint").textContent = entities.length
    ? `An entry that is not stored travels with this page's messages only.${toStore}`
    : "This model has no entity types.";
  listStore();
}

export function setUpEntries(afterChange) {
  onChange = afterChange;
  const listSoon = afterPause(TYPING_PAUSE_MS, listStore);
  onSubmit("entry-form", () => edit(add));
  for (const id of ["entry-entity", "entry-store"]) byId(id).addEventListener("change", listStore);
  byId("token").addEventListener("input", listSoon);
  byId("entry-text").addEventListener("input", (event) => {
    search = event.target.value.trim();
    listSoon();
  });
}
