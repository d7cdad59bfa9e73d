// The review page: what is on screen, what each key does, and the calls to the server.

import { ask } from "./asking.js";
import { askForWords, mark, selectedSpan } from "./marking.js";
import { isPicking, nameOptions, pick } from "./picker.js";
import { counted, groupItem, messageItem, nextItem, stepItem, suggestionItem } from "./rows.js";

const POLL_MS = 2000; // for labels from another tab or an editor
const UPDATING_POLL_MS = 250;
const WAITING_SIGN_MS = 300;
const PATIENCE_MS = 10000;
const NUMBER_KEYS = 9;

const byId = (id) => document.getElementById(id);
let state; // the server's last answer
let subject; // what the keys act on: { group, messages, suggestions }. Only a person's act replaces it.
let passed = []; // texts that the arrow key went past
let busy = false; // keys do nothing until the last one is answered, so none lands on an unseen message
let latestRequest = 0;
let pollTimer;
let failedRead = false;
const newTypes = [];
const drawn = {};

// U takes back this tab's steps and those from before it opened, never another open tab's.
const own = JSON.parse(sessionStorage.getItem("own")) ?? { upTo: null, steps: [] };
const isOwn = ({ id }) => id <= own.upTo || own.steps.includes(id);

const send = (path, body) =>
  ask("POST", path, body, { patience: PATIENCE_MS }).catch((error) => {
    const advice = " Check the terminal where toplex review runs. Your earlier labels are in the file.";
    if (!error.status) error.message += advice;
    throw error;
  });

const here = () => (subject?.group != null ? { group: subject.group } : { text: subject?.messages[0]?.text });

// Sends a person's act. The answer is the new state, with the message or group that `view` names.
async function act(path, body, view = {}) {
  if (busy) return;
  busy = true;
  latestRequest++;
  byId("subject").ariaBusy = true;
  const sign = setTimeout(() => (byId("waiting").textContent = "Waiting for the server…"), WAITING_SIGN_MS);
  try {
    const answer = await send(path, { ...body, view: { passed, ...view } });
    if (answer.step) own.steps.push(answer.step);
    subject = undefined;
    showProblem("");
    byId("notice").textContent = answer.notice;
    show(answer);
    byId("subject").focus({ preventScroll: true });
  } catch (error) {
    // With no reply, a write may yet have got through. Sending it again does no harm.
    const outcome = error.status ? "Not saved. " : "Not known to be saved: press the key again. ";
    showProblem((path === "state" ? "" : outcome) + error.message, path === "state");
  } finally {
    clearTimeout(sign);
    byId("waiting").textContent = "";
    byId("subject").ariaBusy = busy = false;
    pollSoon();
  }
}

function showProblem(message, fromRead = false) {
  byId("problem").textContent = message;
  failedRead = fromRead;
}

function pollSoon() {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, state?.updating && !failedRead ? UPDATING_POLL_MS : POLL_MS);
}

async function poll() {
  if (busy || isPicking()) return pollSoon();
  const mine = ++latestRequest;
  try {
    const answer = await send("state", { view: { passed, ...here(), shown: Boolean(subject?.messages.length) } });
    if (mine !== latestRequest) return;
    if (failedRead) showProblem("");
    show(answer);
  } catch (error) {
    if (mine !== latestRequest) return;
    if (!byId("problem").textContent) showProblem(error.message, true);
  }
  pollSoon();
}

function show(answer) {
  state = answer;
  own.upTo ??= state.steps[0]?.id ?? 0;
  sessionStorage.setItem("own", JSON.stringify(own));
  if (subject?.messages.length) {
    subject.suggestions = keepingPlaces(subject.suggestions, state.subject.suggestions);
  } else {
    subject = state.subject;
    drawSubject();
  }
  const { labelled, skipped, left } = state.counts;
  const progress = [`${labelled.toLocaleString("en")} labelled`, skipped && `${skipped} skipped`, `${counted(left, "message")} left`];
  byId("progress").textContent = progress.filter(Boolean).join(" · ");
  byId("out").textContent = state.out;
  draw("suggestions", subject.suggestions, (each, place) => suggestionItem(each, place, () => label(each.name)));
  draw("next", state.next, (message) => nextItem(message, () => open({ text: message.text })));
  const groups = state.groups.map((group) => ({ ...group, isOpen: group.id === subject.group }));
  draw("groups", groups, (group) => groupItem(group, group.isOpen, () => open({ group: group.id })));
  draw("steps", state.steps.slice(0, 6), (step) => stepItem(step, () => undo(step)));
}

// A number key must mean what it did when the person read it, so a newcomer goes last.
function keepingPlaces(shown, fresh) {
  const confidences = new Map(fresh.map(({ name, confidence }) => [name, confidence]));
  const kept = shown.map((each) => ({ ...each, confidence: confidences.get(each.name) ?? 0 }));
  const newcomers = fresh.slice(0, 2).filter(({ name }) => !shown.some((each) => each.name === name));
  return fresh.length ? [...kept, ...newcomers].slice(0, NUMBER_KEYS) : shown;
}

// An unchanged list is left alone, and so keeps the focus and a click that has begun.
function draw(id, data, item) {
  const written = JSON.stringify(data);
  if (drawn[id] !== written) byId(id).replaceChildren(...data.map(item));
  drawn[id] = written;
}

function drawSubject() {
  const { messages } = subject;
  const inGroup = subject.group !== null;
  const sent = messages[0]?.times > 1 ? `Message · sent ${counted(messages[0].times, "time")}` : "Message";
  byId("subject-title").textContent = inGroup ? `Group · ${counted(messages.length, "message")}` : sent;
  byId("subject").classList.toggle("group", inGroup);
  byId("messages").dataset.empty = "Every message is labelled or skipped.";
  byId("messages").replaceChildren(...messages.map((message) => messageItem(message, inGroup, redrawSubject)));
  byId("choices").hidden = !messages.length;
  byId("leave").hidden = !inGroup;
  byId("next-card").hidden = inGroup;
  byId("subject-hint").textContent = inGroup
    ? "Untick what does not belong (↓ ↑ and Space), then press Enter to name the intent. X unmarks all entities."
    : "Enter accepts the first intent. Drag over words to mark an entity, and X unmarks the last one.";
}

function redrawSubject() {
  drawSubject();
  byId("subject").focus({ preventScroll: true });
}

const chosen = () => subject.messages.filter((message) => !message.leftOut);
const open = (view) => act("state", {}, view);
const undo = (step) => (step ? act("undo", { step: step.id }) : (byId("notice").textContent = "This tab has nothing to undo."));

function label(intent) {
  const messages = chosen().map(({ text, entities }) => ({ text, entities }));
  if (messages.length) act("label", { intent, messages });
}

function skip() {
  if (chosen().length) act("skip", { texts: chosen().map(({ text }) => text) });
}

async function chooseIntent() {
  const recent = state.steps.flatMap(({ intent }) => intent ?? []);
  const intent = await pick({
    heading: "Intent",
    subject: subject.group === null ? subject.messages[0].text : counted(chosen().length, "message"),
    help: "Search, or type a new name. Rasa needs a new intent in its domain too.",
    optionsFor: nameOptions([...new Set([...recent, ...state.intents])], "new intent"),
  });
  if (intent !== null) label(intent);
}

async function markEntity(span) {
  span ??= await askForWords(chosen());
  if (!span) return;
  const types = [...state.entity_types];
  types.push(...newTypes.filter((added) => !types.some(({ entity, role }) => entity === added.entity && role === added.role)));
  const known = types.length;
  await mark(span, types);
  newTypes.push(...types.slice(known));
  redrawSubject();
}

function unmark() {
  if (subject.group === null) subject.messages[0].entities.pop();
  else for (const message of subject.messages) message.entities = [];
  redrawSubject();
}

function move(distance) {
  if (subject.group !== null) {
    const boxes = [...byId("messages").querySelectorAll("input")];
    boxes[Math.max(0, boxes.indexOf(document.activeElement) + distance)]?.focus();
  } else if (distance > 0 && state.next.length) {
    passed.push(subject.messages[0].text);
    open({ text: state.next[0].text });
  } else if (distance < 0 && passed.length) {
    open({ text: passed.pop() });
  }
}

function nextGroup() {
  const ids = state.groups.map(({ id }) => id);
  if (ids.length) open({ group: ids[(ids.indexOf(subject.group) + 1) % ids.length] });
}

function actionFor(key, target) {
  const anyTime = { u: () => undo(state.steps.find(isOwn)), g: nextGroup };
  if (!subject.messages.length) return anyTime[key];
  const suggestion = subject.suggestions[key === "enter" ? 0 : Number(key) - 1];
  if (suggestion) {
    // A group looks new, so Enter must not pour it into the nearest old intent by habit.
    if (key === "enter" && subject.group !== null) return target.closest("button") ? undefined : chooseIntent;
    return key === "enter" && target.closest("button") ? undefined : () => label(suggestion.name);
  }
  const leave = () => subject.group !== null && open({});
  const keys = { n: chooseIntent, e: markEntity, x: unmark, s: skip, escape: leave };
  return { ...anyTime, ...keys, arrowdown: () => move(1), arrowup: () => move(-1) }[key];
}

// On a keyboard with other letters, such as an Arabic one, a key counts by its place.
function keyOf({ key, code }) {
  const isOtherScript = Array.from(key).length === 1 && !/[a-z0-9]/i.test(key);
  return (isOtherScript ? code.replace(/^(Key|Digit)/, "") : key).toLowerCase();
}

document.addEventListener("keydown", (event) => {
  const held = event.ctrlKey || event.metaKey || event.altKey;
  const key = held ? keyOf(event) === "z" && !event.shiftKey && "u" : keyOf(event);
  const action = subject && key && actionFor(key, event.target);
  if (!action) return;
  event.preventDefault();
  if (!busy && (!event.repeat || key.startsWith("arrow"))) action();
});

document.addEventListener("mouseup", () => {
  if (busy || isPicking()) return;
  const texts = [...byId("messages").querySelectorAll(".text")];
  const span = texts.map((shown, place) => selectedSpan(subject.messages[place], shown)).find(Boolean);
  if (span) markEntity(span).finally(() => getSelection().removeAllRanges());
});

byId("other").addEventListener("click", chooseIntent);
byId("mark").addEventListener("click", () => markEntity());
byId("skip").addEventListener("click", skip);
byId("leave").addEventListener("click", () => open({}));
poll();
