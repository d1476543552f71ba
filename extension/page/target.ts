// What a step is about to touch, for the model and for a question.
import { elementAt, focusedElement, parentOf } from "./dom";
import { enter, isFrame } from "./frames";
import { addressOf } from "./line";
import { type Found, type Point, Refusal } from "./protocol";
import { idOf, labelOf, mention, resolve } from "./refs";
import { areaOf, type Item, itemOf } from "./snapshot";
import type { Stakes } from "./stakes";
import { isDisabled } from "./states";
import { clip } from "./text";

const ROW_CHARS = 200;

export interface Target extends Stakes {
  /** Its role and name, for the user. */
  label: string;
  /** The same with its ref, for the model. */
  mention: string;
  /** Where it leads, if it is a link. */
  address?: string;
  /** The text of its row. A list can put another record under the same button. */
  row?: string;
}

export function targetOf(item: Item, stakes: Stakes = {}): Target {
  const link = item.element.closest("a[href], area[href]");
  const address = link && addressOf(link).toWellFormed();
  const row = stakes.risk && rowOf(item.element);
  return { ...stakes, ...(row && { row }), label: labelOf(item), mention: mention(item), ...(address && { address }) };
}

function rowOf(element: Element): string {
  const row = element.closest("tr, li, [role=row], [role=listitem], article");
  if (!row) return "";
  // Buttons come and go with the mouse, and clocks tick, without the record changing.
  const skipsControls = (node: Node) =>
    node instanceof Element && node.matches("button, [role=button], [role=tooltip], time, script, style, [hidden]")
      ? NodeFilter.FILTER_REJECT
      : NodeFilter.FILTER_ACCEPT;
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT, skipsControls);
  let text = "";
  while (text.length < 10 * ROW_CHARS && walker.nextNode()) text += ` ${walker.currentNode.nodeValue ?? ""}`;
  return clip(text.replace(/\d+:\d\d:\d\d|\d+ ?(s|sec|seconds?)\b/g, ""), ROW_CHARS);
}

export function inspectAny({ id }: { id: number }): Target {
  return targetOf(resolve(id));
}

export function enabled(id: number): Item {
  const item = resolve(id);
  if (isDisabled(item.element))
    throw new Refusal(`${mention(item)} is disabled. The page may need something else first.`);
  return item;
}

/** The control that an element is a part of, or else the element itself. */
function operableAround(element: Element): Item {
  const label = element.closest("label");
  for (let at: Element | null = element; at && at !== document.body; at = parentOf(at)) {
    const item = itemOf(at === label && label.control ? label.control : at);
    if (item?.operable && !item.states.includes("scrollable")) return item;
    if (at.clientHeight > innerHeight) break;
  }
  return areaOf(element);
}

export function findAtPoint(point: Point): Found {
  const element = elementAt(point.x, point.y);
  if (!element) throw new Refusal("That point is outside the page. Take a new screenshot.");
  return isFrame(element) ? enter(element, point) : { id: idOf(operableAround(element)), point };
}

export function findFocused(): Found {
  const element = focusedElement() ?? document.documentElement;
  return isFrame(element) ? enter(element) : { id: idOf(itemOf(element) ?? areaOf(element)) };
}

export function reveal({ id }: { id: number }): void {
  resolve(id).element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
}

let outlined: Animation[] = [];

/** Marks the element that a question is about. An animation does that without a change to the page's DOM. */
export function mark({ id }: { id: number }): void {
  unmark();
  const { element } = resolve(id);
  const ring = { outline: "3px solid #0f9e8e", outlineOffset: "2px", boxShadow: "0 0 0 7px #0f9e8e40" };
  const labels = (element as Partial<HTMLInputElement>).labels ?? [];
  const shown = element.checkVisibility() ? [element] : [...labels];
  shown[0]?.scrollIntoView({ block: "nearest", behavior: "instant" });
  outlined = shown.map((each) => each.animate([ring, ring], { duration: 1, fill: "forwards" }));
}

export function unmark(): void {
  for (const animation of outlined.splice(0)) animation.cancel();
}
