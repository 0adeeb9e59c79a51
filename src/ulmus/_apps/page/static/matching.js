// Finding a class from a few typed letters.

// Case, accents and the marks between words do not matter: "card arr" finds Card_Arrival.
const plain = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[\s_\-/.]+/g, " ")
    .trim();

export const isSameName = (one, other) => one.trim().toLowerCase() === other.trim().toLowerCase();

const [BY_START, BY_WORDS] = [2, 3]; // of the ranks below
const FEW_CLASSES = 9;

// Lower is better, and -1 is no match.
function rank(name, typed) {
  const [whole, wanted] = [plain(name), plain(typed)];
  const parts = wanted.split(" ");
  return [
    name === typed.trim(),
    isSameName(name, typed),
    Boolean(wanted) && whole.startsWith(wanted),
    Boolean(wanted) && parts.every((part) => ` ${whole}`.includes(` ${part}`)),
    parts.every((part) => whole.includes(part)),
  ].indexOf(true);
}

// Whether Enter may take a match for what was typed. "relevant" is not "irrelevant", and while the
// classes are few, "urgent" is likelier a new one than a search for "not urgent".
export const isMeant = (name, typed, nClasses) =>
  rank(name, typed) <= (nClasses > FEW_CLASSES ? BY_WORDS : BY_START);

// The names that match, best first. Equally good ones keep their order.
export function matching(names, typed) {
  const ranked = names
    .map((name) => ({ name, rank: rank(name, typed) }))
    .filter((each) => each.rank >= 0);
  return ranked.sort((one, other) => one.rank - other.rank).map((each) => each.name);
}
