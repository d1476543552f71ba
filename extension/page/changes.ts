// Tells how the page differs from before an action.
import { parentOf } from "./dom";
import { type Line, show } from "./line";
import { outline } from "./outline";
import { overlays } from "./overlays";
import type { Room } from "./protocol";
import { stopWatching, takeWritten, watch } from "./pulse";
import { resolve } from "./refs";
import { enteredPasswords } from "./secrets";
import { pageRoot, snapshot } from "./snapshot";
import { countFitting } from "./trim";

const REMOVED_SHOWN = 8;
/** Of a page with more elements, only what is near the action is compared line by line. */
const LARGE_PAGE = 1500;

let before: Line[] = [];
let skipped = new Set<Element>();
let floating: Element[] = [];

/** Notes the page as it is, and returns the passwords that an action may send. */
export function beginChanges({ id }: { id?: number | undefined }): string[] {
  watch(document);
  takeWritten();
  skipped = new Set();
  const large = document.getElementsByTagName("*").length > LARGE_PAGE;
  const skips = large ? farFrom(id === undefined ? undefined : resolve(id).element) : undefined;
  before = outline(snapshot(pageRoot(), { onShadow: watch, skips }));
  floating = large ? overlays() : [];
  return enteredPasswords();
}

function farFrom(target: Element | undefined): (element: Element) => boolean {
  const middle = target?.getBoundingClientRect().top ?? 0;
  let near: Element | undefined;
  return (element) => {
    // A small element is taken whole, or its name could be cut short.
    if (near?.contains(element)) return false;
    const { top, bottom, height } = element.getBoundingClientRect();
    const within = (from: number, to: number) => bottom >= from && top <= to;
    if (height > 0 && !within(0, innerHeight) && !within(middle - innerHeight / 2, middle + innerHeight)) {
      skipped.add(element);
      return true;
    }
    if (height > 0 && height < innerHeight && element.scrollHeight < 2 * innerHeight) near = element;
    return false;
  };
}

/** The lines that are new (+), changed (~) or gone (-), as many as there is room for. */
export function describeChanges({ room }: { room: Room }): string {
  const now = outline(snapshot(pageRoot(), { skips: (element) => skipped.has(element) }));
  const lines = difference(before, [...now, ...newInSkipped()]);
  stopWatching();
  [before, skipped, floating] = [[], new Set(), []];
  const fitting = countFitting(lines, 0, room);
  const more = fitting < lines.length && `… and ${lines.length - fitting} more changes; page_read shows the page.`;
  return [show(lines.slice(0, fitting)), more].filter(Boolean).join("\n");
}

function newInSkipped(): Line[] {
  if (skipped.size === 0) return [];
  const wasSkipped = (element: Element | null): boolean =>
    element !== null && (skipped.has(element) || wasSkipped(parentOf(element)));
  const fresh = [...new Set([...takeWritten(), ...overlays().filter((overlay) => !floating.includes(overlay))])].filter(
    (element) => wasSkipped(element) && element.checkVisibility({ checkOpacity: true }),
  );
  const outermost = fresh.filter((inner) => !fresh.some((outer) => outer !== inner && outer.contains(inner)));
  return outermost.flatMap((element) => outline(snapshot(element)));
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
