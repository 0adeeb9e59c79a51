// What a key means on any layout.

export const isCommand = (event) => event.ctrlKey || event.metaKey;

export const isTyping = ({ target }) =>
  target.matches("input:is([type=text], [type=search])") && target.value !== "";

// The Latin letter that a key types, or on a layout without those, the one in its place.
export const letter = ({ key, code }) =>
  (/^[ -~]$/.test(key) ? key : (/^Key(.)$/.exec(code)?.[1] ?? "")).toLowerCase();

// French and Czech layouts need Shift for their digits, but not here.
export const digit = ({ key, code, shiftKey }) =>
  /^\d$/.test(key) ? key : (!shiftKey && /^Digit(\d)$/.exec(code)?.[1]) || null;
