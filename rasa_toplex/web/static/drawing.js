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
      made.push(tinted(mark, entity.entity));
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

export function treeItem(node) {
  const tag = node.kind === "slot" ? entityTag(node.label) : element("span", `tag ${node.kind}`, node.label);
  const facts = [
    node.kind === "slot" && node.value !== node.text && `= ${node.value}`,
    node.role && `role ${node.role}`,
    node.group && `group ${node.group}`,
    node.listed && "listed",
  ].filter(Boolean);
  const line = element("div", "line", tag, words(node.text), note(facts.join(" · ")), number(node.confidence));
  return element("li", "", line, element("ul", "", ...node.children.map(treeItem)));
}

export function matchItem(match) {
  return element(
    "li",
    match.used ? "line used" : "line",
    entityTag(match.entity),
    words(match.text),
    element("span", "verdict", match.used ? "✓ used" : "not used"),
    number(match.confidence),
  );
}
