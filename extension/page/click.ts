import { arm, formComplaint, watchForm } from "./guard";
import { enabled, reaches, type Target, targetOf, whyUnreachable } from "./hit";
import { type Point, Refusal } from "./protocol";
import { mention } from "./refs";
import { isToggle } from "./states";

const EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
/** These often act on the press, and are covered or gone by the release. */
const ACTS_ON_PRESS = "[aria-haspopup], [aria-expanded], [role=combobox], [role=option], [role^=menuitem], [role=tab]";

let fault = () => "";
let underMouse = () => false;

export function inspectClick({ id }: { id: number }): Target {
  const item = enabled(id);
  if (item.element.matches("select, input[type=file], input[type=color]")) {
    throw new Refusal(
      `${mention(item)} opens a picker of the browser's, which cannot be used yet. Ask the user to set it.`,
    );
  }
  return targetOf(item);
}

export function armClick({ id, point, plain }: { id: number; point: Point; plain: boolean }): void {
  const item = enabled(id);
  const { element } = item;
  if (!reaches(element, point)) throw new Refusal(whyUnreachable(item, point));
  const wanted = plain && isToggle(element) ? element.type === "radio" || !element.checked : undefined;
  let completed = false;
  arm({
    types: EVENTS,
    isOurs: (event) => event instanceof MouseEvent && Math.hypot(event.clientX - point.x, event.clientY - point.y) < 3,
    isOnTarget: () => reaches(enabled(id).element, point),
    onPassed: ({ type }) => {
      completed ||= type === "contextmenu" || (type.endsWith("click") && reaches(element, point));
    },
  });
  if (element.matches("button, input[type=submit], input[type=image]")) watchForm((element as HTMLButtonElement).form);
  underMouse = () => reaches(element, point);
  fault = () => {
    if (!completed && !element.matches(ACTS_ON_PRESS)) {
      return "it moved, was covered or went away while the button was down, so it got only the press";
    }
    if (wanted !== undefined && element.isConnected && (element as HTMLInputElement).checked !== wanted) {
      return `the page left it ${wanted ? "unchecked" : "checked"}`;
    }
    return formComplaint();
  };
}

export function isStillUnderMouse(): boolean {
  return underMouse();
}

/** Why the last click did not do what a click does, or "". */
export function clickFault(): string {
  return fault();
}
