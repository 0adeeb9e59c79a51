// All that the page does differently for each task, by the name that the server gives it.
//
// `widget({choose, without, canMake})` returns {node, input, offer, isTouched}. It calls `choose`
// with the label. `offer` gives it a question's guesses, or none, and `isTouched` says whether the
// person has begun to answer, after which it is offered nothing new for the same row.

import { state } from "../frame/link.js";
import { h } from "../parts/dom.js";
import { amount, percent } from "../parts/format.js";
import { amountField } from "./amount-field.js";
import { classPicker } from "./class-picker.js";
import { tagPicker } from "./tag-picker.js";

const TASKS = {
  classification: {
    hasClasses: true,
    widget: classPicker,
    noun: "classes",
    one: "class",
    many: "Classes",
    asks: (target) => ["Which ", h("b", target), " is this?"],
    spell: (guess) => guess,
    measure: "Accuracy",
    score: percent,
    beside: ({ baseline }) => `Always naming the commonest class gets ${percent(baseline)}.`,
    finishing:
      "Choose the error that you accept. The model fills its surest rows, as many as the random checks vouch for.",
  },
  tags: {
    hasClasses: true,
    hasSeveral: true,
    widget: tagPicker,
    noun: "sets of tags",
    one: "tag",
    many: "Tags",
    asks: (target) => ["Which tags does it get in ", h("b", target), "?"],
    spell: (guess) => guess,
    measure: "All tags right",
    score: percent,
    beside: ({ precision, recall }) =>
      precision !== null &&
      recall !== null &&
      `About ${percent(precision)} of the model's tags are right, and it finds ${percent(recall)} of the true ones.`,
    finishing:
      "Choose the error that you accept. A row is wrong if it has one tag too many or too few. The model fills its surest rows, as many as the random checks vouch for.",
  },
  regression: {
    hasClasses: false,
    widget: amountField,
    noun: "amounts",
    asks: (target) => ["What is its ", h("b", target), "?"],
    spell: amount,
    measure: "R²",
    score: (value) => value.toFixed(2).replace("-", "−"),
    beside: ({ error }) => `A guess is off by ${amount(error)} on average.`,
    finishing:
      "The model fills in the other rows, each with a range that holds nine true values in ten.",
  },
};

export const task = () => TASKS[state.task];
