// Tells when the page has come to rest, and how it differs from before an action.
import { type Line, print } from "./line";
import { outline } from "./outline";
import type { Room } from "./protocol";
import { pageRoot, snapshot } from "./snapshot";
import { countFitting } from "./trim";

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
const REMOVED_SHOWN = 8;
/** Frees the page of the observer if the service worker never comes back. */
const WATCH_MS = 30_000;

let before: Line[] = [];
let mutations = 0;
let expiry: ReturnType<typeof setTimeout> | undefined;
const observer = new MutationObserver(() => mutations++);

function watch(root: Node): void {
  observer.observe(root, EVERYTHING);
  if (root !== document) return;
  clearTimeout(expiry);
  expiry = setTimeout(stopWatching, WATCH_MS);
}

function stopWatching(): void {
  observer.disconnect();
  before = [];
}

export interface Pulse {
  /** Rises whenever the DOM changes. */
  mutations: number;
  /** The page says that more is coming, or has nothing to show yet. */
  busy: boolean;
}

export function pulse(): Pulse {
  watch(document);
  const animating = document
    .getAnimations()
    .some(({ playState, effect }) => playState === "running" && Number(effect?.getComputedTiming().endTime) <= 1000);
  const blank = document.scripts.length > 0 && !document.querySelector("body :not(script, noscript, style, div:empty)");
  return { mutations, busy: animating || blank || document.querySelector('[aria-busy="true"]') !== null };
}

export function beginChanges(): void {
  watch(document);
  before = outline(snapshot(pageRoot(), watch));
}

/** The lines that are new (+), changed (~) or gone (-), as many as there is room for. */
export function describeChanges({ room }: { room: Room }): string {
  const lines = difference(before, outline(snapshot(pageRoot())));
  stopWatching();
  const fitting = countFitting(lines, 0, room);
  const shown = lines.slice(0, fitting).map((line) => print(line));
  if (fitting < lines.length) shown.push(`… and ${lines.length - fitting} more changes; page_read shows the page.`);
  return shown.join("\n");
}

function difference(old: Line[], now: Line[]): Line[] {
  const serials = new Map<Element, number>();
  const serial = (element: Element) => serials.get(element) ?? serials.set(element, serials.size).size - 1;
  const identity = (line: Line) => `${line.item ? serial(line.element) : ""} ${line.text}`;
  const whole = (line: Line) => `${identity(line)} ${line.tail ?? ""}`;

  const added = without(now, old, whole);
  const removed = without(old, now, whole);
  if (added.length + removed.length === 0) {
    const moved = now.filter((line, index) => whole(line) !== whole(old[index] as Line));
    return moved.map((line) => marked("moved:", line));
  }
  const known = new Set(removed.map(identity));
  const gone = without(removed, added, (line) => line.text);
  const lines = added.map((line) => marked(known.has(identity(line)) ? "~" : "+", line));
  for (const { element, text } of gone.slice(0, REMOVED_SHOWN)) lines.push({ depth: 0, element, text: `- ${text}` });
  const rest = gone[REMOVED_SHOWN];
  if (rest) lines.push({ depth: 0, element: rest.element, text: `- and ${gone.length - REMOVED_SHOWN} more lines` });
  return lines;
}

function marked(mark: string, line: Line): Line {
  return { ...line, depth: 0, text: `${mark} ${line.text}` };
}

/** The lines that are left when each of `others` cancels one with its key. */
function without(lines: Line[], others: Line[], key: (line: Line) => string): Line[] {
  const counts = new Map<string, number>();
  for (const name of others.map(key)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return lines.filter((line) => {
    const name = key(line);
    const left = counts.get(name) ?? 0;
    counts.set(name, left - 1);
    return left <= 0;
  });
}
