import { beginChanges, describeChanges } from "./changes";
import { enteredDocument, greetParent, throughFrame } from "./frames";
import { disarm, formComplaint, witnessed } from "./guard";
import { aim, isAimTrue, nextFrame } from "./hit";
import { pulse } from "./pulse";
import { read, readGiven, readWithFrames, shownDocuments } from "./read";
import { searchResults } from "./results";
import { enteredPasswords, exposure, isSecret } from "./secrets";
import * as click from "./steps/click";
import * as drag from "./steps/drag";
import {
  catchDownload,
  caughtDownload,
  dropFiles,
  giveFiles,
  inspectUpload,
  readBlob,
  stopCatching,
} from "./steps/files";
import * as press from "./steps/press";
import * as scroll from "./steps/scroll";
import * as select from "./steps/select";
import { finishStepping, stopStepping } from "./steps/stepped";
import { armAgain, armEnter, armTyping, enterFault, inspectField, pasteText, readBack } from "./steps/type";
import { findAtPoint, findFocused, inspectAny, mark, reveal, unmark } from "./target";
import { readable } from "./text";

/** The status of the response that this document came from. */
function httpStatus(): number {
  const [entry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return entry?.responseStatus ?? 0;
}

function selectedText(): string {
  return document.activeElement && isSecret(document.activeElement) ? "" : readable(String(getSelection() ?? ""));
}

function traverse({ by }: { by: number }): boolean {
  // The answer must leave before the document does.
  void Promise.resolve().then(() => history.go(by));
  return history.length > 1;
}

/** Undoes all that a step has set up in the page. */
function release(): void {
  disarm();
  stopCatching();
  stopStepping();
  select.undoSelect();
}

/** Everything that the service worker can ask of a document. */
export const operations = {
  ...{ read, readGiven, readWithFrames, shownDocuments, searchResults, selectedText, httpStatus },
  ...{ greetParent, enteredDocument, throughFrame },
  ...{ pulse, nextFrame, beginChanges, describeChanges, enteredPasswords, exposure },
  ...{ findAtPoint, findFocused, inspectAny, mark, unmark, reveal, aim, isAimTrue, witnessed, formComplaint, release },
  ...{ inspectField, armTyping, armAgain, finishStepping, pasteText, readBack, armEnter, enterFault },
  ...{ inspectUpload, giveFiles, dropFiles, catchDownload, caughtDownload, readBlob },
  ...click,
  ...drag,
  ...press,
  ...scroll,
  ...select,
  // Only a page that has had input may ask before it is left.
  mayAskToStay: () => navigator.userActivation.hasBeenActive,
  hasPasswordField: () => document.querySelector("input[type=password]")?.checkVisibility() ?? false,
  traverse,
  redraw: () => void document.documentElement.animate({ opacity: [0.99, 1] }, 300),
  viewport: () => ({ width: innerWidth, height: innerHeight, scrollX, scrollY }),
};
