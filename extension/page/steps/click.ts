import { arm, formComplaint, watchForm } from "../guard";
import { reaches, whyUnreachable } from "../hit";
import { type Point, Refusal } from "../protocol";
import { mention } from "../refs";
import { stakesOfClick } from "../stakes";
import { checkedState } from "../states";
import { enabled, type Target, targetOf } from "../target";
import { says } from "../words";

const EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
/** These often act on the press, and are covered or gone by the release. */
const ACTS_ON_PRESS = "[aria-haspopup], [aria-expanded], [role=combobox], [role=option], [role^=menuitem], [role=tab]";
const PICKERS = { select: "select", "input[type=file]": "upload", "input[type=color]": "type" };

let fault = () => "";
let underMouse = () => false;
let clicked: Element | undefined;

export function inspectClick({ id }: { id: number }): Target {
  const item = enabled(id);
  const [, step] = Object.entries(PICKERS).find(([selector]) => item.element.matches(selector)) ?? [];
  if (step) throw new Refusal(`${mention(item)} opens a picker of the browser's. Use the step "${step}" on it.`);
  return targetOf(item, stakesOfClick(item));
}

export function inspectToggle({ id, checked }: { id: number; checked: boolean }): Target & { already: boolean } {
  const item = enabled(id);
  const state = checkedState(item.element);
  if (state === undefined) throw new Refusal(`${mention(item)} is not a checkbox, radio button or switch. Click it.`);
  if (item.role === "radio" && state && !checked) {
    throw new Refusal(`${mention(item)} cannot be unchecked. Check another of its group.`);
  }
  return { ...targetOf(item, stakesOfClick(item)), already: state === checked };
}

export function inspectDownload({ id }: { id: number }): Target & { opensTab: boolean } {
  const target = inspectClick({ id });
  const { element, name } = enabled(id);
  const link = element.closest("a");
  // A button that says no more than that it downloads, and sends no form, only fetches.
  const risk = target.risk === "other" && says(name, "download") ? undefined : target.risk;
  return { ...target, risk, opensTab: link !== null && !/^(_self|_top|_parent|)$/.test(link.target) };
}

function isAt({ x, y }: Point): (event: Event) => boolean {
  return (event) => event instanceof MouseEvent && Math.hypot(event.clientX - x, event.clientY - y) < 3;
}

export function armClick({ id, point, plain }: { id: number; point: Point; plain: boolean }): void {
  const item = enabled(id);
  const { element } = item;
  if (!reaches(element, point)) throw new Refusal(whyUnreachable(item, point));
  const state = plain && !element.hasAttribute("aria-pressed") ? checkedState(element) : undefined;
  const wanted = state === undefined ? undefined : /radio$/.test(item.role) || state !== true;
  let completed = false;
  arm({
    types: EVENTS,
    isOurs: isAt(point),
    isOnTarget: () => reaches(enabled(id).element, point),
    onPassed: ({ type }) => {
      completed ||= type === "contextmenu" || (type.endsWith("click") && reaches(element, point));
    },
  });
  if (element.matches("button, input[type=submit], input[type=image]")) watchForm((element as HTMLButtonElement).form);
  underMouse = () => reaches(element, point);
  clicked = element;
  fault = () => {
    if (!completed && !element.matches(ACTS_ON_PRESS)) {
      return "it moved, was covered or went away while the button was down, so it got only the press";
    }
    const now = element.isConnected ? checkedState(element) : undefined;
    // A mixed box may go either way.
    if (wanted !== undefined && now !== undefined && (state === "mixed" ? now === state : now !== wanted)) {
      return `the page left it ${now === "mixed" ? now : now ? "checked" : "unchecked"}`;
    }
    return formComplaint();
  };
}

/** Swallows a click that was meant for a frame of this document, should it land here. */
export function armShield({ point }: { point: Point }): void {
  arm({
    types: EVENTS,
    isOurs: isAt(point),
    isOnTarget: () => false,
  });
}

export function isStillUnderMouse(): boolean {
  return underMouse();
}

export function toggleFault({ checked }: { checked: boolean }): string {
  const now = clicked?.isConnected ? checkedState(clicked) : checked;
  return fault() || (now === checked ? "" : `the page left it ${checked ? "unchecked" : "checked"}`);
}

/** Why the last click did not do what a click does, or "". */
export function clickFault(): string {
  return fault();
}
