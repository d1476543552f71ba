// Finds a point at which the mouse would reach an element and nothing else.
import { elementAt, pathDown } from "./dom";
import { type Point, Refusal } from "./protocol";
import { labelOf, mention, refOf } from "./refs";
import { isControl, roleOf } from "./roles";
import { contentOf, type Item, itemOf, snapshot } from "./snapshot";
import { enabled } from "./target";
import { clip, quote } from "./text";
import { isDrawn } from "./visibility";

const STEADY_WITHIN_MS = 3000;
/** The centre first, then towards each edge. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.15, 0.85].map((across) => ({ across, down })));

let aimed = { place: "", time: 0 as unknown };
let mouse: Point | undefined;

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
  const hasOwnHandler = (inner: Element) =>
    inner.matches("[onclick], [onmousedown], [ng-click]") && !isControl(roleOf(element));
  const intercepts = (inner: Element) =>
    inner !== element && (isControl(roleOf(inner)) || roleOf(inner) === "frame" || hasOwnHandler(inner));
  return surfaces(element).some((surface) => pathDown(surface, hit)?.some(intercepts) === false);
}

export function pointsOn(element: Element): Point[] {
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

export function bringIntoView(element: Element): void {
  surfaces(element)[0]?.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

const placeOf = (element: Element) => JSON.stringify((surfaces(element)[0] ?? element).getBoundingClientRect());

function noteMouse(event: MouseEvent): void {
  if (event.isTrusted) mouse = { x: event.clientX, y: event.clientY };
}

/** Scrolls the element into view if need be, and gives a point on it. A given point is only checked. */
export async function aim({ id, point: given }: { id: number; point?: Point | undefined }): Promise<Point> {
  const { element } = enabled(id);
  const points = () => (given ? [given] : pointsOn(element));
  const open = () => points().find((point) => reaches(element, point));
  if (!given && !open()) bringIntoView(element);
  // Whatever covers it may be on its way out.
  if (!open()) await requireSteady(id, () => document.getAnimations().some(isEnding));
  const point = open();
  if (!point) throw new Refusal(whyUnreachable(enabled(id), points()[0]));
  aimed = { place: placeOf(element), time: document.timeline.currentTime };
  addEventListener("pointermove", noteMouse, { capture: true, passive: true });
  return point;
}

function isEnding({ playState, effect }: Animation): boolean {
  return playState === "running" && Number(effect?.getComputedTiming().endTime) <= 1000;
}

/** Whether the mouse has come to the point, with the element still there. If that has moved, it waits for it to stop. */
export async function isAimTrue({ id, point }: { id: number; point: Point }): Promise<boolean> {
  const { element } = enabled(id);
  if (document.timeline.currentTime === aimed.time) await nextFrame();
  if (placeOf(element) !== aimed.place) {
    await requireSteady(id, () => false);
    return false;
  }
  // The browser can send the mouse to the wrong frame for a moment after a scroll.
  const arrived = self === top || (mouse !== undefined && Math.hypot(mouse.x - point.x, mouse.y - point.y) < 3);
  return arrived && reaches(enabled(id).element, point);
}

export function nextFrame(): Promise<void> {
  return new Promise((next) => {
    requestAnimationFrame(() => next());
    setTimeout(next, 100);
  });
}

async function requireSteady(id: number, unsettled: () => boolean): Promise<void> {
  const { element } = enabled(id);
  const giveUp = performance.now() + STEADY_WITHIN_MS;
  // The first callback may belong to the frame that is being measured now.
  let still = 0;
  for (let last = placeOf(element); performance.now() < giveUp; last = placeOf(element)) {
    await nextFrame();
    still = placeOf(element) === last ? still + 1 : 0;
    if (still >= 2 && !unsettled()) return;
  }
  if (still < 2) throw new Refusal(`${mention(enabled(id))} keeps moving. Try again once the page is still.`);
}

export function whyUnreachable(item: Item, point: Point | undefined): string {
  return `${mention(item)} ${coverOf(item.element, point)}`;
}

/** What keeps the mouse from an element, as the rest of a sentence. */
export function coverOf(element: Element, point: Point | undefined): string {
  const cover = point && elementAt(point.x, point.y);
  if (!cover) return "cannot be scrolled into view. Open whatever holds it first.";
  const known = itemOf(cover);
  const text = pathDown(cover, element) ? "" : clip(contentOf(snapshot(cover)), 80);
  const name = known?.operable
    ? `${labelOf(known)} ${refOf(known)}`
    : `a ${quote(clip(cover.localName, 40))} element${text ? ` that says ${quote(text)}` : ""}`;
  return `is covered by ${name}. Close or answer that first.`;
}
