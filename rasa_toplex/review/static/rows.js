// The review page's lists. Text enters the page as text nodes and attributes, never as HTML.

import { element, entityTag, highlighted, note, words } from "./drawing.js";
import { covered } from "./marking.js";

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const times = (number) => element("span", "number", number > 1 ? `×${number.toLocaleString("en")}` : "");
const name = (intent) => element("bdi", "name", intent);

function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

export function messageItem(message, inGroup, redraw) {
  const text = element("p", "text", ...highlighted(message));
  text.dir = "auto";
  const removers = message.entities.map((entity) => {
    const remove = () => {
      message.entities = message.entities.filter((other) => other !== entity);
      redraw();
    };
    const made = button("quiet chip", remove, entityTag(entity.entity), words(covered(message, entity)), "×");
    made.ariaLabel = made.title = `Unmark ${covered(message, entity)}`;
    return made;
  });
  const item = element("li", "", text, element("div", "chips", ...removers));
  if (inGroup) {
    const box = Object.assign(element("input", ""), { type: "checkbox", checked: !message.leftOut });
    box.ariaLabel = message.text;
    box.addEventListener("change", () => (message.leftOut = !box.checked));
    item.prepend(box);
    item.append(times(message.times));
  }
  return item;
}

export function suggestionItem({ name: intent, confidence, example }, place, choose) {
  const bar = element("span", "bar");
  bar.style.setProperty("--share", `${100 * confidence}%`);
  const like = element("bdi", "note", example ? `“${example}”` : "");
  const share = element("span", "number", confidence.toFixed(2));
  return element("li", "", button("quiet", choose, element("kbd", "", `${place + 1}`), name(intent), like, share, bar));
}

export function nextItem({ text, times: sent, intent }, open) {
  return element("li", "", button("quiet", open, words(text), times(sent), element("bdi", "note", intent)));
}

export function groupItem({ keywords, sample, size }, isOpen, open) {
  const heading = element("span", "name", ...keywords.flatMap((word) => [" · ", element("bdi", "", word)]).slice(1));
  const made = button("quiet", open, heading, element("span", "number", `${size}`), element("bdi", "note", sample));
  made.ariaCurrent = isOpen;
  made.title = counted(size, "message");
  return element("li", "", made);
}

export function stepItem({ intent, text, size }, undo) {
  const what = intent === null ? note("skipped") : element("bdi", "tag intent", intent);
  const many = size > 1 ? note(`${size} like`) : "";
  const back = button("quiet", undo, "Undo");
  back.ariaLabel = `Undo ${text}`;
  return element("li", "", element("div", "", what, " ", many, " ", words(text)), back);
}
