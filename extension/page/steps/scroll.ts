import { elementAt, parentOf } from "../dom";
import { enter, isFrame } from "../frames";
import { show } from "../line";
import { outline } from "../outline";
import { type Found, Refusal, type Room } from "../protocol";
import { resetPulse } from "../pulse";
import { idOf, resolve } from "../refs";
import { scrolls } from "../roles";
import { areaOf, itemOf, pageRoot, snapshot } from "../snapshot";
import { countFitting } from "../trim";

export type Direction = "down" | "up" | "end" | "start" | "left" | "right";

/** A little of the old view stays, so that nothing slips under a fixed header unseen. */
const STRIDE = 0.85;

let scrolled: Element | undefined;

const pageBox = () => document.scrollingElement ?? document.documentElement;
const pageScrolls = () => pageBox().scrollHeight > innerHeight + 1 || pageBox().scrollWidth > innerWidth + 1;

function boxAround(start: Element | null): Element | undefined {
  for (let at = start; at && at !== document.documentElement; at = parentOf(at)) {
    const bodyScrolls = at === document.body && !pageScrolls() && at.scrollHeight > at.clientHeight + 1;
    if (bodyScrolls || scrolls(at, getComputedStyle(at))) return at;
  }
  return undefined;
}

/** What the wheel would move with no element named: the page, or else the box or frame in its middle. */
export function findScroller(): Found {
  const middle = pageScrolls() ? null : elementAt(innerWidth / 2, innerHeight / 2);
  if (isFrame(middle)) return enter(middle);
  const box = boxAround(middle) ?? document.documentElement;
  return { id: idOf((box !== document.documentElement && itemOf(box)) || areaOf(box)) };
}

/** Returns how far along it is, in words. */
export function scroll({ id, to }: { id: number; to: Direction }): string {
  const box = boxAround(resolve(id).element) ?? pageBox();
  const sideways = to === "left" || to === "right";
  const [size, length] = sideways ? [box.clientWidth, box.scrollWidth] : [box.clientHeight, box.scrollHeight];
  const position = () => (sideways ? box.scrollLeft : box.scrollTop);
  const was = position();
  const distance = {
    down: size * STRIDE,
    right: size * STRIDE,
    up: -size * STRIDE,
    left: -size * STRIDE,
    end: length,
    start: -length,
  }[to];
  resetPulse();
  box.scrollBy({ [sideways ? "left" : "top"]: distance, behavior: "instant" });
  if (position() === was) {
    const edge = distance > 0 ? "end" : "start";
    throw new Refusal(
      `Nothing was scrolled: ${length > size + 1 ? `it is at its ${edge} already` : "all of it is in view"}.`,
    );
  }
  scrolled = box;
  return `${Math.round((100 * Math.abs(position())) / (length - size))}%`;
}

/** The lines that the last scroll has brought into view. */
export function inView({ room }: { room: Room }): string {
  const root = scrolled && scrolled !== pageBox() ? scrolled : pageRoot();
  const view = root === scrolled ? root.getBoundingClientRect() : { top: 0, bottom: innerHeight };
  const isOutside = (element: Element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && (bottom <= view.top || top >= view.bottom);
  };
  // Skipping a part of a control would change its name.
  const skips = (element: Element) =>
    isOutside(element) && !element.parentElement?.closest("a, button, tr, [role=row]");
  const lines = outline(snapshot(root, { skips })).filter(({ element }) => !isOutside(element));
  return show(lines.slice(0, countFitting(lines, 0, room)));
}
