import { arm } from "../guard";
import { bringIntoView, nextFrame, pointsOn, reaches, whyUnreachable } from "../hit";
import { type Point, Refusal } from "../protocol";
import { resolve } from "../refs";
import type { Item } from "../snapshot";
import { enabled, type Target, targetOf } from "../target";
import { says } from "../words";

let dropped = false;
let draggedText = "";
/** A list may change what an item says while it is dragged, so the ref is not used again. */
let destination: Item | undefined;

export function inspectDrag({ id, to }: { id: number; to: number }): Target & { onto: Target } {
  const [item, onto] = [enabled(id), resolve(to)];
  destination = onto;
  const risk = item.role === "slider" ? undefined : says(onto.name, "delete") ? "delete" : "other";
  const { label, mention } = targetOf(item);
  return { label, mention, risk, onto: targetOf(onto) };
}

export function armDrag({ id, point }: { id: number; point: Point }): void {
  const item = enabled(id);
  if (!reaches(item.element, point)) throw new Refusal(whyUnreachable(item, point));
  [dropped, draggedText] = [false, item.element.textContent];
  arm({
    types: ["pointerdown", "mousedown", "drop"],
    isOnTarget: () => reaches(enabled(id).element, point),
    onPassed: (event) => {
      if (event instanceof DragEvent) dropped ||= isOver({ x: event.clientX, y: event.clientY });
    },
  });
}

/** Whether the destination is at a point, under nothing but what is being dragged or a copy of that. */
function isOver({ x, y }: Point): boolean {
  const element = destination?.element;
  if (!element) return false;
  const stack = (element.getRootNode() as Document | ShadowRoot).elementsFromPoint(x, y);
  const above = stack.slice(0, stack.indexOf(element)).filter((each) => !element.contains(each));
  return stack.includes(element) && above.every((each) => draggedText.includes(each.textContent.trim()));
}

/** A point on the element to drop on. What is being dragged may well cover it. */
export async function dropPoint({ from }: { from: Point }): Promise<Point> {
  const item = destination;
  if (!item?.element.isConnected) throw new Refusal("What was to be dropped on went away during the drag.");
  const box = () => item.element.getBoundingClientRect();
  const open = () => pointsOn(item.element).find(isOver);
  if (!open() || (box().height < innerHeight && (box().top < 0 || box().bottom > innerHeight))) {
    bringIntoView(item.element);
    await nextFrame();
  }
  const middle = open();
  if (!middle) throw new Refusal(whyUnreachable(item, pointsOn(item.element)[0]));
  // Lists swap places only once the mouse is past the middle.
  const past = (centre: number, start: number, size: number) =>
    centre + (Math.abs(centre - start) > size / 2 ? Math.sign(centre - start) * Math.min(size / 5, 10) : 0);
  return { x: past(middle.x, from.x, box().width), y: past(middle.y, from.y, box().height) };
}

/** Refuses if something has come over the destination. A list that has moved it aside has not covered it. */
export function requireUncovered(point: Point): void {
  const root = destination?.element.getRootNode() as Document | ShadowRoot | undefined;
  if (destination && root?.elementsFromPoint?.(point.x, point.y).includes(destination.element) && !isOver(point))
    throw new Refusal(whyUnreachable(destination, point));
}

/** Letting go where the drag began must not count as a click. */
export function abandonDrag(): void {
  arm({ types: ["click"], isOnTarget: () => false });
}

export const wasDropped = (): boolean => dropped;
