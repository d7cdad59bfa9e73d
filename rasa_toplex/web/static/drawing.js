// Turns a parse into elements. Text enters the page as text nodes and attributes, never as HTML.

const RANKED_INTENTS = 5;
const GOLDEN_ANGLE = 137.5;
const hues = new Map();

export function element(name, className, ...children) {
  const made = document.createElement(name);
  made.className = className;
  made.append(...children);
  return made;
}

// Entity types take well-separated hues, in the order in which the page meets them.
function tinted(made, entity) {
  if (!hues.has(entity)) hues.set(entity, (28 + hues.size * GOLDEN_ANGLE) % 360);
  made.style.setProperty("--hue", hues.get(entity));
  return made;
}

export const entityTag = (entity) => tinted(element("span", "tag", entity), entity);
export const words = (text) => element("bdi", "words", text);
export const note = (text) => element("span", "note", text);
const number = (confidence) => element("span", "number", confidence.toFixed(2));

export function highlighted({ text, entities }) {
  // The server's offsets count code points, and a JavaScript string counts UTF-16 units.
  const characters = Array.from(text);
  const waiting = [...entities].sort((a, b) => a.start - b.start || b.end - a.end);

  function parts(start, end) {
    const made = [];
    while (waiting.length && waiting[0].end <= end) {
      const entity = waiting.shift();
      made.push(characters.slice(start, entity.start).join(""));
      const mark = element("mark", "", ...parts(entity.start, entity.end));
      mark.dir = "auto";
      mark.dataset.label = [entity.entity, entity.role].filter(Boolean).join(" · ");
      made.push(element("span", "marked", tinted(mark, entity.entity)));
      start = entity.end;
    }
    return [...made, characters.slice(start, end).join("")];
  }
  return parts(0, characters.length);
}

export function rankingItems({ intent_ranking: ranking = [] }) {
  return ranking.slice(0, RANKED_INTENTS).map(({ name, confidence }) => {
    const bar = element("span", "bar");
    bar.style.setProperty("--share", `${100 * confidence}%`);
    return element("li", "", element("span", "name", name), number(confidence), bar);
  });
}

// Bracket notation reads left to right, whichever way the words between its labels run.
export const brackets = (top) => top.split(/( ?\[\S+ | ?\] ?)/).map((part, index) => (index % 2 ? part : words(part)));

export const valueNote = (value) => element("span", "note", "= ", element("bdi", "", value));

function candidatesLine(candidates) {
  const parts = candidates.map(({ text, value, score }) =>
    element("span", "candidate", element("bdi", "", text), value && value !== text ? valueNote(value) : "", element("span", "note", score.toFixed(2))),
  );
  return element("div", "line candidates", note("perhaps"), ...parts);
}

export function treeItem(node) {
  const tag = node.kind === "slot" ? entityTag(node.label) : element("span", `tag ${node.kind}`, node.label);
  const value = node.kind === "slot" && node.value !== node.text ? valueNote(node.value) : "";
  const facts = [
    node.response_key,
    node.role && `role ${node.role}`,
    node.group && `group ${node.group}`,
    node.listed && "listed",
    node.corrected && "corrected",
  ].filter(Boolean);
  const line = element("div", "line", tag, words(node.text), value, note(facts.join(" · ")), number(node.confidence));
  const candidates = node.candidates?.length ? candidatesLine(node.candidates) : "";
  return element("li", "", line, candidates, element("ul", "", ...node.children.map(treeItem)));
}

export function matchItem(match) {
  const kind = match.kind && match.kind !== "exact" ? note(match.kind) : "";
  return element(
    "li",
    match.used ? "line used" : "line",
    entityTag(match.entity),
    words(match.text),
    kind,
    element("span", "verdict", match.used ? "✓ used" : "not used"),
    number(match.confidence),
  );
}
