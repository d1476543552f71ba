// Chooses the lines that a result has room for.
import { type Line, print } from "./line";
import type { Room } from "./protocol";
import { head } from "./text";

/** As wide as a ref gets, since its number is not known here. */
const REF_STAND_IN = "[e0000000]";
const encoder = new TextEncoder();

/** How many lines fit, counting from `start`. */
export function countFitting(lines: Line[], start: number, room: Room): number {
  let { chars, bytes } = room;
  for (let index = start; index < lines.length; index++) {
    const line = lines[index] as Line;
    const text = print(line, "item" in line ? REF_STAND_IN : "");
    chars -= text.length + 1;
    bytes -= encoder.encode(text).length + 1;
    if (chars < 0 || bytes < 0) return index - start;
  }
  return lines.length - start;
}

/** The start of a line that is too long to fit by itself. */
export function shortened(line: Line, room: Room): Line {
  const space = Math.min(room.chars, Math.floor(room.bytes / 3)) - REF_STAND_IN.length - 3;
  return { ...line, depth: 0, tail: "", text: `${head(line.text, Math.max(space, 0))}…` };
}

/** The first line that is in the viewport or below it. */
export function firstInViewport(lines: Line[]): number {
  if (scrollY === 0 && !lines.some((line) => line.item?.states.includes("scrollable") && line.element.scrollTop > 0))
    return 0;
  // A fixed header is in view wherever the page is, so start after the last line that has scrolled away.
  let start = 0;
  for (const [index, { element }] of lines.entries()) {
    const box = element.getBoundingClientRect();
    if (box.height > 0 && box.bottom <= 0) start = index + 1;
    else if (start > 0 && box.top >= innerHeight) break;
  }
  return start < lines.length ? start : 0;
}
