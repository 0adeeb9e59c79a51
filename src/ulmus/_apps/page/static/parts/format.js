// Numbers as people read them.

export const count = (n) => n.toLocaleString("en-US");

export const counted = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

// As the report and the library round it: never to "none" or "all", unless that is so.
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${share > 0.99 && share < 1 ? Math.min(100 * share, 99.9).toFixed(1) : Math.round(100 * share)}%`;
}

// A model is never certain, whatever its probability rounds to.
export const confidence = (share) => (share < 0.005 ? "" : percent(Math.min(share, 0.99)));

export const amount = (value) =>
  value.toLocaleString(
    "en-US",
    Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
