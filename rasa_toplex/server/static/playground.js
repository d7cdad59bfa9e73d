// Parses what is typed, and keeps the page in step with the server.

import { ask } from "./asking.js";
import { brackets, highlighted, matchItem, rankingItems, treeItem } from "./drawing.js";
import { ownLexicon, setUpEntries, showEntryChoices } from "./entries.js";
import { afterPause, bearer, byId, onSubmit, setOptions } from "./fields.js";

const TYPING_PAUSE_MS = 80;
const WAITING_SIGN_MS = 300;
const STATUS_MS = 2000;
const NO_PARSE = { text: "", entities: [], tree: [], top: "", lexicon_matches: [] };
const FALLBACK_REASONS = {
  empty: "The message was not parsed, because it holds no words.",
  too_long: "The message was not parsed, because it is too long.",
};

let latestParse = new AbortController();
let waitingTimer = null;
let shownStatus = "";

function showWaiting(isWaiting) {
  document.querySelector("main").ariaBusy = isWaiting;
  byId("waiting").textContent = isWaiting ? "Waiting for the server…" : "";
}

async function parse() {
  latestParse.abort(); // a slow reply must not replace a newer one
  const { signal } = (latestParse = new AbortController());
  // It runs from the first unanswered keystroke, so that typing on does not put the sign off.
  waitingTimer ??= setTimeout(showWaiting, WAITING_SIGN_MS, true);
  const text = byId("message").value;
  const metadata = { lexicon: ownLexicon(), expect: [byId("expect").value].filter(Boolean) };
  const options = { signal, headers: bearer("parse-token", "token") };
  const started = performance.now();
  let result = NO_PARSE;
  let problem = "";
  try {
    if (text.trim()) result = await ask("POST", "model/parse", { text, metadata }, options);
  } catch (error) {
    problem = error.message;
    if (!signal.aborted && (error.status ?? 503) >= 500) shownStatus = ""; // try again with the next status
  }
  if (signal.aborted) return;
  clearTimeout(waitingTimer);
  waitingTimer = null;
  showWaiting(false);
  byId("parse-problem").textContent = problem;
  showParse(result, performance.now() - started);
}

function showParse(result, milliseconds) {
  byId("highlighted").replaceChildren(...(result.text ? highlighted(result) : []));
  byId("fallback").textContent = FALLBACK_REASONS[result.fallback_reason] ?? "";
  byId("ranking").replaceChildren(...rankingItems(result));
  showAnswer(result);
  byId("tree").replaceChildren(...result.tree.map(treeItem));
  byId("top").replaceChildren(...(result.top ? brackets(result.top) : []));
  byId("matches").replaceChildren(...result.lexicon_matches.map(matchItem));
  byId("json").textContent = result.text ? JSON.stringify(result, null, 2) : "";
  byId("duration").textContent = result.text ? `${Math.round(milliseconds)} ms round trip` : "";
}

// As in Rasa, every parse has an answer, but only a retrieval intent uses it.
function showAnswer({ intent, response_selector: selector }) {
  byId("answer").hidden = !selector?.all_retrieval_intents.includes(intent.name);
  if (byId("answer").hidden) return;
  const { response, ranking } = selector.default;
  const answers = ranking.map(({ intent_response_key: name, confidence }) => ({ name, confidence }));
  byId("answer-text").textContent = response.responses?.[0]?.text ?? "";
  byId("answers").replaceChildren(...rankingItems({ intent_ranking: answers }));
}

function showModel(status) {
  const { model, component, intents, entities } = status;
  const count = (names, one, many) => `${names.length} ${names.length === 1 ? one : many}`;
  byId("model").textContent = [
    model,
    component,
    count(intents, "intent", "intents"),
    count(entities, "entity type", "entity types"),
  ].join(" · ");
  byId("tree-title").textContent = component === "HermitTagger" ? "Frames" : "Tree";
  setOptions("expect", [new Option("nothing", ""), ...entities.map((entity) => new Option(entity, entity))]);
  byId("expect-field").hidden = !entities.length;
  byId("parse-token-field").hidden = !status.parse_token;
  showEntryChoices(status);
}

// A restart, a new model or a change in a source may each change what the message means.
async function followStatus() {
  try {
    const status = await ask("GET", "status");
    if (JSON.stringify(status) !== shownStatus) {
      shownStatus = JSON.stringify(status);
      showModel(status);
      parse();
    }
  } catch (error) {
    shownStatus = "";
    byId("model").textContent = error.message;
  }
  setTimeout(followStatus, STATUS_MS);
}

const parseSoon = afterPause(TYPING_PAUSE_MS, parse);
onSubmit("message-form", parse);
for (const id of ["message", "expect", "parse-token"]) byId(id).addEventListener("input", parseSoon);
setUpEntries(parse);
followStatus();
