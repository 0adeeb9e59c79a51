// The screens, in the order of their tabs. The page opens on the first that is offered.
//
// `make` returns {node, update}, and perhaps {focus, isOutdated}. With each new state a screen is
// updated, or made anew if it says that it is outdated. Stray keys go to what `focus` focuses.

import { task } from "../answers/tasks.js";
import { state } from "../frame/link.js";
import { classesScreen } from "./classes.js";
import { conflictsScreen, doubtsScreen } from "./doubts.js";
import { finishScreen } from "./finish.js";
import { labelScreen } from "./label.js";
import { progressScreen } from "./progress.js";
import { reviewScreen } from "./review.js";
import { rowsScreen } from "./rows.js";

const hasClasses = () => task().hasClasses;

export const SCREENS = {
  label: { title: "Label", make: labelScreen },
  review: { title: "Review", make: reviewScreen, when: hasClasses },
  rows: { title: "Rows", make: rowsScreen },
  doubts: { title: "Doubts", make: doubtsScreen, when: hasClasses },
  conflicts: { title: "Conflicts", make: conflictsScreen, when: () => state.nConflicts > 0 },
  classes: { title: "Classes", make: classesScreen, when: hasClasses },
  progress: { title: "Progress", make: progressScreen },
  finish: { title: "Finish", make: finishScreen },
};
