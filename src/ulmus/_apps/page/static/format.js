// Numbers as people read them.

export const count = (n) => n.toLocaleString("en-US");

export const counted = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

// Rounding never turns "nearly all" into "all".
export const percent = (share) => `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`;

// A model is never certain, whatever its probability rounds to.
export const confidence = (share) => (share < 0.005 ? "" : percent(Math.min(share, 0.99)));

export const amount = (value) =>
  value.toLocaleString(
    "en-US",
    Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
