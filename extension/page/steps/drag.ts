import { arm } from "../guard";
import { bringIntoView, nextFrame, pointsOn, reaches, whyUnreachable } from "../hit";
import { type Point, Refusal } from "../protocol";
import { mention, resolve } from "../refs";
import type { Item } from "../snapshot";
import { enabled, type Target, targetOf } from "../target";
import { says } from "../words";

let dropped = false;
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
  dropped = false;
  arm({
    types: ["pointerdown", "mousedown", "drop"],
    isOnTarget: () => reaches(enabled(id).element, point),
    onPassed: ({ type }) => {
      dropped ||= type === "drop";
    },
  });
}

/** A point on the element to drop on. What is being dragged may well cover it. */
export async function dropPoint({ from }: { from: Point }): Promise<Point> {
  const item = destination;
  if (!item?.element.isConnected) throw new Refusal("What was to be dropped on went away during the drag.");
  const box = () => item.element.getBoundingClientRect();
  if (box().top < 0 || box().bottom > innerHeight || pointsOn(item.element).length === 0) {
    if (box().height < innerHeight || pointsOn(item.element).length === 0) bringIntoView(item.element);
    await nextFrame();
  }
  const [middle] = pointsOn(item.element);
  if (!middle) throw new Refusal(`${mention(item)} cannot be scrolled into view.`);
  // Lists swap places only once the mouse is past the middle.
  const past = (centre: number, start: number, size: number) =>
    centre + (Math.abs(centre - start) > size / 2 ? Math.sign(centre - start) * Math.min(size / 5, 10) : 0);
  return { x: past(middle.x, from.x, box().width), y: past(middle.y, from.y, box().height) };
}

export const wasDropped = (): boolean => dropped;
