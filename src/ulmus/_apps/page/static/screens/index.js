// The screens, in the order of their tabs. The page opens on Themes, or on the first offered.
//
// `make` returns {node, update}, and perhaps {focus, isOutdated}. With each new state a screen is
// updated, or made anew if it says that it is outdated. Stray keys go to what `focus` focuses.

import { task } from "../answers/tasks.js";
import { state } from "../frame/link.js";
import { classesScreen } from "./classes.js";
import { conflictsScreen, doubtsScreen } from "./doubts.js";
import { finishScreen } from "./finish.js";
import { foundScreen } from "./found.js";
import { labelScreen } from "./label.js";
import { peopleScreen } from "./people.js";
import { progressScreen } from "./progress.js";
import { readScreen } from "./read.js";
import { reviewScreen } from "./review.js";
import { rowsScreen } from "./rows.js";
import { sharesScreen } from "./shares.js";
import { themesScreen } from "./themes.js";

const hasClasses = () => task().hasClasses;
const isSearch = () => Boolean(state.search);
const fills = () => !state.search;
const fillsClasses = () => fills() && hasClasses();
const hasTags = () => state.task === "tags";
const fillsOneClass = () => fillsClasses() && !hasTags();

export const SCREENS = {
  read: { title: "Read", make: readScreen, when: isSearch },
  label: { title: "Label", make: labelScreen, when: fills },
  review: { title: "Review", make: reviewScreen, when: fillsOneClass },
  rows: { title: "Rows", make: rowsScreen },
  doubts: { title: "Doubts", make: doubtsScreen, when: fillsClasses },
  conflicts: { title: "Conflicts", make: conflictsScreen, when: () => state.nConflicts > 0 },
  people: { title: "People", make: peopleScreen, when: () => state.people.length > 0 },
  themes: { title: "Themes", make: themesScreen, when: fillsOneClass },
  classes: { title: "Classes", make: classesScreen, when: fillsOneClass },
  tags: { title: "Tags", make: classesScreen, when: hasTags },
  progress: { title: "Progress", make: progressScreen, when: fills },
  shares: { title: "Shares", make: sharesScreen, when: fills },
  finish: { title: "Finish", make: finishScreen, when: fills },
  found: { title: "Finish", make: foundScreen, when: isSearch },
};
