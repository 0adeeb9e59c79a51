// Which number key answers with which class. A key answers at once, so it must never be the first
// character of a name that someone is typing.

const KEYS = [..."123456789"];
const DIGIT = /^\d(\.0)?$/; // pandas writes 1.0 in a column that has blanks
const NUMERIC_START = /^[-.]?\d/;
const RARE = 0.1; // if more of the names start with a digit, the next new one probably does too
let wereDigits;

// Returns a Map from name to key. Few classes keep their keys, so that the hand learns them. Of
// many, the likeliest get the keys.
export function keyed(names, likeliest) {
  const areDigits = names.length > 1 && names.every((name) => DIGIT.test(name));
  // Only from the start: a key that began to answer at once would surprise someone who adds Enter.
  wereDigits ??= areDigits;
  if (wereDigits && areDigits) return new Map(names.toSorted().map((name) => [name, name[0]]));
  const numeric = names.filter((name) => NUMERIC_START.test(name));
  if (numeric.length > RARE * names.length) return new Map();
  const free = KEYS.filter((key) => !numeric.some((name) => name.startsWith(key)));
  const chosen = names.length <= KEYS.length ? names : likeliest.slice(0, free.length);
  return new Map(chosen.map((name, index) => [name, free[index]]));
}
