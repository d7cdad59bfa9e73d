// Turns selected or typed words into entities. Offsets count code points, as the server's do.

import { nameOptions, pick } from "./picker.js";

const length = (text) => Array.from(text).length;
export const covered = ({ text }, { start, end }) => Array.from(text).slice(start, end).join("");
const typeName = ({ entity, role }) => (role ? `${entity}:${role}` : entity);

// An entity starts and ends on a token, so a careless drag still takes whole words.
function snapped(message, start, end) {
  const touched = message.tokens.filter(([first, last]) => first < end && last > start);
  return touched.length ? { message, start: touched[0][0], end: touched.at(-1)[1] } : null;
}

// The part of the selection that lies in `shown`, the element that holds the message's text.
export function selectedSpan(message, shown) {
  const selection = getSelection();
  if (selection.isCollapsed || !shown.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  function offset(node, at, outside) {
    if (!shown.contains(node)) return outside;
    const before = new Range();
    before.setStart(shown, 0);
    before.setEnd(node, at);
    return length(before.toString());
  }
  const start = offset(range.startContainer, range.startOffset, 0);
  return snapped(message, start, offset(range.endContainer, range.endOffset, length(message.text)));
}

function typedSpans(messages, typed) {
  const words = typed.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, " ");
  if (!words) return [];
  return messages.flatMap((message) =>
    [...message.text.matchAll(new RegExp(words, "giu"))].flatMap((found) => {
      const start = length(message.text.slice(0, found.index));
      return snapped(message, start, start + length(found[0])) ?? [];
    }),
  );
}

export function askForWords(messages) {
  const context = ({ message, start, end }) =>
    `${covered(message, { start: Math.max(0, start - 20), end: start })}…${covered(message, { start: end, end: end + 20 })}`;
  return pick({
    heading: "Words of the entity",
    subject: messages.length === 1 ? messages[0].text : "",
    help: "Type the words as they stand in the message.",
    optionsFor: (typed) =>
      typedSpans(messages, typed)
        .slice(0, 50)
        .map((span) => ({ name: covered(span.message, span), note: context(span), value: span })),
  });
}

// Asks for the span's type, and puts the entity in the place of any that it overlaps.
export async function mark(span, types) {
  const { message, start, end } = span;
  const name = await pick({
    heading: "Entity type",
    subject: covered(message, span),
    help: "A role follows a colon, as in city:destination.",
    optionsFor: nameOptions(types.map(typeName), "new entity type"),
  });
  if (name === null) return;
  const [entity, role] = name.split(/:(.*)/);
  let type = types.find((known) => typeName(known) === name);
  if (!type) types.push((type = { entity, role: role || null }));
  const apart = message.entities.filter((other) => other.end <= start || other.start >= end);
  message.entities = [...apart, { ...type, start, end }].sort((a, b) => a.start - b.start);
}
