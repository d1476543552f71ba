// Measures text against the room that a result has.
import type { Room } from "./protocol";
import { clip, quote } from "./text";

/** The room that is left after `text` and some more characters. */
export function less({ chars, bytes }: Room, text: string, more = 0): Room {
  return { chars: chars - text.length - more, bytes: bytes - new TextEncoder().encode(text).length - more };
}

/** The first lines, as many as fit. It takes no more of them than that. */
export function fitting(lines: Iterable<string>, room: Room): string[] {
  const taken: string[] = [];
  let left = room;
  for (const line of lines) {
    left = less(left, line, 1);
    if (left.chars < 0 || left.bytes < 0) break;
    taken.push(line);
  }
  return taken;
}

/** The line that names a page above its text. */
export function heading({ title = "", url }: { title?: string | undefined; url: string }): string {
  return `page ${quote(title)} ${clip(url, 300)}`;
}
