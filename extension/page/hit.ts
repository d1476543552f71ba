// Finds a point at which the mouse would reach an element and nothing else.
import { elementAt, pathDown } from "./dom";
import { type Point, Refusal } from "./protocol";
import { labelOf, mention, refOf, resolve } from "./refs";
import { isControl, roleOf } from "./roles";
import { contentOf, type Item, itemOf, snapshot } from "./snapshot";
import { isDisabled } from "./states";
import { clip, quote } from "./text";
import { isDrawn } from "./visibility";

const STEADY_WITHIN_MS = 3000;
/** The centre first, then towards each edge. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.15, 0.85].map((across) => ({ across, down })));

/** What an action is about to touch. */
export interface Target {
  /** Its role and name, for the user. */
  label: string;
  /** The same with its ref, for the model. */
  mention: string;
  /** Where it leads, if it is a link. */
  address?: string;
}

export function targetOf(item: Item): Target {
  const { element } = item;
  const address = element instanceof HTMLAnchorElement && element.href;
  return { label: labelOf(item), mention: mention(item), ...(address && { address: address.toWellFormed() }) };
}

export function enabled(id: number): Item {
  const item = resolve(id);
  if (isDisabled(item.element))
    throw new Refusal(`${mention(item)} is disabled. The page may need something else first.`);
  return item;
}

/** The element and its labels, a click on which is a click on it. */
function surfaces(element: Element): Element[] {
  const labels = (element as Partial<HTMLInputElement>).labels;
  const all = [element, ...(labels instanceof NodeList ? labels : [])];
  return getComputedStyle(element).display === "contents" ? [...element.children] : all.filter(isDrawn);
}

export function reaches(element: Element, { x, y }: Point): boolean {
  const hit = elementAt(x, y);
  if (!hit) return false;
  // A control inside the element, such as a row's Delete button, would take the click for itself.
  const intercepts = (inner: Element) => inner !== element && (isControl(roleOf(inner)) || roleOf(inner) === "frame");
  return surfaces(element).some((surface) => pathDown(surface, hit)?.some(intercepts) === false);
}

function pointsOn(element: Element): Point[] {
  const boxes = surfaces(element).flatMap((surface) => [...surface.getClientRects()].slice(0, 4));
  return boxes.flatMap((box) => {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) return [];
    return SPOTS.map(({ across, down }) => ({ x: left + width * across, y: top + height * down }));
  });
}

/** Scrolls the element into view if need be, waits until it is still, and gives a point on it. */
export async function aim({ id }: { id: number }): Promise<Point> {
  const { element } = enabled(id);
  const openPoint = () => pointsOn(element).find((point) => reaches(element, point));
  if (!openPoint()) surfaces(element)[0]?.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const steady = await becomesSteady(surfaces(element)[0] ?? element);
  const item = enabled(id);
  if (!steady) throw new Refusal(`${mention(item)} keeps moving. Try again once the page is still.`);
  const point = openPoint();
  if (!point) throw new Refusal(whyUnreachable(item, pointsOn(element)[0]));
  return point;
}

async function becomesSteady(element: Element): Promise<boolean> {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const giveUp = performance.now() + STEADY_WITHIN_MS;
  // The first callback may belong to the frame that is being measured now.
  for (let last = place(), still = 0; performance.now() < giveUp; ) {
    await new Promise((next) => {
      requestAnimationFrame(next);
      setTimeout(next, 100);
    });
    const now = place();
    still = now === last ? still + 1 : 0;
    if (still === 2) return true;
    last = now;
  }
  return false;
}

export function whyUnreachable(item: Item, point: Point | undefined): string {
  const cover = point && elementAt(point.x, point.y);
  if (!cover) return `${mention(item)} cannot be scrolled into view. Open whatever holds it first.`;
  const known = itemOf(cover);
  const text = pathDown(cover, item.element) ? "" : clip(contentOf(snapshot(cover)), 80);
  const name = known?.operable
    ? `${labelOf(known)} ${refOf(known)}`
    : `a ${quote(clip(cover.localName, 40))} element${text ? ` that says ${quote(text)}` : ""}`;
  return `${mention(item)} is covered by ${name}. Close or answer that first.`;
}
