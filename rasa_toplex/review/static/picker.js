// A dialog that asks for one thing: type to narrow the options, and choose with Enter or a click.

import { element, note } from "./drawing.js";

const MOST_OPTIONS = 50;
const [dialog, title, about, input, list, hint] = ["", "-title", "-about", "-input", "-options", "-hint"].map(
  (part) => document.getElementById(`picker${part}`),
);
let question; // { optionsFor, answer }
let options = [];
let active = 0;

export const isPicking = () => dialog.open;

// `optionsFor(typed)` gives [{ name, note, value }]. The promise gives a value, or null if cancelled.
export function pick({ heading, subject, help, optionsFor }) {
  title.textContent = heading;
  about.textContent = subject;
  hint.textContent = help;
  input.value = "";
  dialog.showModal();
  return new Promise((answer) => {
    question = { optionsFor, answer };
    narrow();
  });
}

// The known names that hold every typed word, and then the typed name itself if it is new.
export function nameOptions(names, newNote) {
  return (typed) => {
    const name = typed.trim().replace(/\s+/g, "_");
    const parts = name.toLowerCase().split("_");
    const rank = (known) => (known === name ? 0 : known.toLowerCase().startsWith(name.toLowerCase()) ? 1 : 2);
    const found = names.filter((known) => parts.every((part) => known.toLowerCase().includes(part)));
    const shown = found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_OPTIONS);
    const isNew = name && !names.some((known) => known.toLowerCase() === name.toLowerCase());
    return [...shown.map((known) => ({ name: known, value: known })), ...(isNew ? [{ name, note: newNote, value: name }] : [])];
  };
}

function narrow() {
  options = question.optionsFor(input.value);
  list.replaceChildren(
    ...options.map((option, place) => {
      const item = element("li", "", element("bdi", "", option.name), note(option.note ?? ""));
      Object.assign(item, { id: `option-${place}`, role: "option" });
      item.addEventListener("click", () => finish(option.value));
      return item;
    }),
  );
  activate(0);
}

function activate(place) {
  active = (place + options.length) % (options.length || 1);
  [...list.children].forEach((item, other) => (item.ariaSelected = other === active));
  list.children[active]?.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-activedescendant", `option-${active}`);
}

function finish(value) {
  dialog.close();
  question.answer(value);
}

input.addEventListener("input", narrow);
dialog.addEventListener("cancel", () => question.answer(null));
dialog.addEventListener("keydown", (event) => {
  event.stopPropagation();
  if (event.isComposing) return; // these keys then belong to the input method
  if (event.key === "ArrowDown") activate(active + 1);
  else if (event.key === "ArrowUp") activate(active - 1);
  else if (event.key !== "Enter") return;
  else if (options.length) finish(options[active].value);
  event.preventDefault();
});
