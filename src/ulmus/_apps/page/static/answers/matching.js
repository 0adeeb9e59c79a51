// Finding a class from a few typed letters.

// Case and the signs between words do not matter: "card arr" finds Card_Arrival. Marks on letters
// do, since they tell words apart in Japanese, Hindi, Thai, Vietnamese and many more.
const plain = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_\-/.]+/g, " ")
    .trim();

const bare = (text) => plain(text).normalize("NFD").replace(/\p{M}/gu, "");

const folded = (text) => text.normalize("NFC").trim().toLowerCase();

export const isSameName = (one, other) => folded(one) === folded(other);

// A letter is not typed until its marks are.
const has = (whole, part) =>
  whole
    .split(part)
    .slice(1)
    .some((rest) => !/^\p{M}/u.test(rest));

// The fewest letters to add, drop, change or swap, to make `typed` into each beginning of `name`.
function distances(typed, name) {
  let [before, last] = [[], [...Array(name.length + 1).keys()]];
  for (let i = 0; i < typed.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < name.length; j++) {
      const isSwap = i && j && typed[i] === name[j - 1] && typed[i - 1] === name[j];
      const changed = last[j] + (typed[i] !== name[j]);
      row.push(
        Math.min(row[j] + 1, last[j + 1] + 1, changed, isSwap ? before[j - 1] + 1 : Infinity),
      );
    }
    [before, last] = [last, row];
  }
  return last;
}

const LETTERS_A_SLIP = 4;
const MOST_SLIPS = 2;

function isNear(name, typed) {
  const [whole, wanted] = [bare(name), bare(typed)];
  const most = Math.min(Math.floor((wanted.length + 1) / LETTERS_A_SLIP), MOST_SLIPS);
  const slips = distances(wanted, whole);
  const fewest = wanted.length > LETTERS_A_SLIP ? Math.min(...slips) : slips.at(-1);
  return wanted !== "" && (whole.includes(wanted) || fewest <= most);
}

const [BY_START, BY_WORDS] = [2, 3]; // of the ranks below
const FEW_CLASSES = 9;

// Lower is better, and -1 is no match.
function rank(name, typed) {
  const [whole, wanted] = [plain(name), plain(typed)];
  const parts = wanted.split(" ");
  return [
    () => name === typed,
    () => isSameName(name, typed),
    () => wanted && has(`\n${whole}`, `\n${wanted}`),
    () => wanted && parts.every((part) => has(` ${whole}`, ` ${part}`)),
    () => wanted && parts.every((part) => whole.includes(part)),
    () => isNear(name, typed),
  ].findIndex((holds) => holds());
}

// Whether Enter may take a match for what was typed. "relevant" is not "irrelevant", and while the
// classes are few, "urgent" is likelier a new one than a search for "not urgent".
export const isMeant = (name, typed, nClasses) =>
  rank(name, typed) <= (nClasses > FEW_CLASSES ? BY_WORDS : BY_START);

// The names that match or nearly do, best first. Equally good ones keep their order.
export function matching(names, typed) {
  const ranked = names
    .map((name) => ({ name, rank: rank(name, typed) }))
    .filter((each) => each.rank >= 0);
  return ranked.sort((one, other) => one.rank - other.rank).map((each) => each.name);
}
