// A reference as a reader wants it: the title, who wrote it, and the abstract. Other rows stay as they are.

import { h } from "./dom.js";
import { wholeRow } from "./row.js";

const BYLINE = ["authors", "journal", "year"];

const named = (fields, name) => fields.find((field) => field.name.toLowerCase() === name);

// The words hold only letters and digits.
function marked(text, words) {
  if (!words.length) return text;
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])(${words.join("|")})(?![\\p{L}\\p{N}])`, "iu");
  return text.split(whole).map((piece, index) => (index % 2 ? h("mark", piece) : piece));
}

export function record(row, words) {
  const fields = [...row.texts, ...row.values, ...row.others];
  const [title, abstract] = [named(fields, "title"), named(fields, "abstract")];
  if (!title || !abstract) return wholeRow(row);
  const byline = BYLINE.map((name) => named(fields, name)).filter((field) => field?.text);
  const rest = fields.filter(
    (field) => field.text && ![title, abstract, ...byline].includes(field),
  );
  return h(
    "article.record",
    h("h3", { dir: "auto" }, marked(title.text || "No title", words)),
    byline.length > 0 && h("p.note", byline.map((field) => field.text).join(" · ")),
    h(
      "p.text.long",
      { dir: "auto" },
      abstract.text ? marked(abstract.text, words) : h("span.soft", "No abstract."),
    ),
    wholeRow({ pictures: row.pictures, texts: [], values: [], others: rest }),
  );
}

export const weighed = (words) =>
  words.length > 0 &&
  h(
    "p.note.weighed",
    "Words that weighed most: ",
    words.map((word) => h("mark", word)),
  );
