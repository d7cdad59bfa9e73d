// Small helpers for the playground's forms.

export const byId = (id) => document.getElementById(id);

export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

export function afterPause(milliseconds, action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

// The header for the first of these fields that holds a token.
export function bearer(...ids) {
  const token = ids.map((id) => byId(id).value.trim()).find(Boolean);
  // A header holds bytes, one for each character: send the token as UTF-8.
  return token ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` } : {};
}

// The choice stays if it is still among the options.
export function setOptions(id, options) {
  const chosen = byId(id).value;
  byId(id).replaceChildren(...options);
  if (options.some((option) => option.value === chosen)) byId(id).value = chosen;
}
