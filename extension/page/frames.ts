// Ties a frame's element to the document inside it, which has a page script of its own.
import { allElements, elementAt } from "./dom";
import { coverOf } from "./hit";
import { type Point, Refusal } from "./protocol";

export const identity = crypto.getRandomValues(new Uint32Array(3)).join("-");

const GREETING = "bobbin.frame:";
const GREETING_MS = 500;
const documents = new WeakMap<object, string>();
const greeted = new Set<string>();
let onGreeting = () => {};
let entered: Element | undefined;

export function isFrame(element: Element | null): element is HTMLIFrameElement {
  return element?.localName === "iframe" || element?.localName === "frame";
}

// No API maps an element to a frame's id, but a message names the window that it came from.
export function listenForFrames(): void {
  const hear = (event: MessageEvent) => {
    if (!event.source || typeof event.data !== "string" || !event.data.startsWith(GREETING)) return;
    event.stopImmediatePropagation();
    documents.set(event.source, event.data.slice(GREETING.length));
    greeted.add(event.data.slice(GREETING.length));
    onGreeting();
  };
  addEventListener("message", hear, { capture: true });
}

export function greetParent(): string {
  parent.postMessage(GREETING + identity, "*");
  return identity;
}

export async function awaitGreetings(from: string[]): Promise<void> {
  const all = Promise.withResolvers<void>();
  onGreeting = () => from.every((name) => greeted.has(name)) && all.resolve();
  onGreeting();
  setTimeout(all.resolve, GREETING_MS);
  await all.promise;
}

export function documentIn(frame: Element): string | undefined {
  return isFrame(frame) && frame.contentWindow ? documents.get(frame.contentWindow) : undefined;
}

/** Notes the frame that a search has led to, and gives a point as its document sees it. */
export function enter(frame: Element, point?: Point): { frame: true; point: Point | undefined } {
  entered = frame;
  const { left, top, scale } = contentBox(frame);
  return { frame: true, point: point && { x: (point.x - left) / scale, y: (point.y - top) / scale } };
}

export async function enteredDocument({ among }: { among: string[] }): Promise<string | undefined> {
  await awaitGreetings(among);
  return entered && documentIn(entered);
}

function contentBox(frame: Element) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / (frame as HTMLElement).offsetWidth || 1;
  return {
    left: box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale,
    top: box.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/** Where a point of a frame's document is in this one. It refuses if the mouse would not reach it there. */
export function throughFrame({ child, point }: { child: string; point: Point }): Point {
  const frame = allElements(document).find((element) => documentIn(element) === child);
  if (!frame?.checkVisibility({ checkVisibilityCSS: true, checkOpacity: true })) {
    throw new Refusal("The frame that holds the element is hidden or gone. Read the page again.");
  }
  const outer = () => {
    const { left, top, scale } = contentBox(frame);
    return { x: left + point.x * scale, y: top + point.y * scale };
  };
  const reached = () => elementAt(outer().x, outer().y) === frame;
  if (!reached()) frame.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  if (!reached()) scrollBy({ top: outer().y - innerHeight / 2, behavior: "instant" });
  if (!reached()) throw new Refusal(`The frame that holds the element ${coverOf(frame, outer())}`);
  return outer();
}
