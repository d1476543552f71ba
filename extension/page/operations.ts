import { beginChanges, describeChanges, pulse } from "./changes";
import { armClick, clickFault, inspectClick, isStillUnderMouse } from "./click";
import { disarm, witnessed } from "./guard";
import { aim } from "./hit";
import { read } from "./read";
import { armEnter, armTyping, enterFault, inspectField, readBack } from "./type";

/** The status of the response that this document came from. */
function httpStatus(): number {
  const [entry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return entry?.responseStatus ?? 0;
}

/** Everything that the service worker can ask of a document. */
export const operations = {
  read,
  httpStatus,
  // Only a page that has had input may ask before it is left.
  mayAskToStay: () => navigator.userActivation.hasBeenActive,
  pulse,
  beginChanges,
  describeChanges,
  aim,
  witnessed,
  disarm,
  inspectClick,
  armClick,
  isStillUnderMouse,
  clickFault,
  inspectField,
  armTyping,
  readBack,
  armEnter,
  enterFault,
};
