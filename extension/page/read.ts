import { findLines } from "./find";
import { html } from "./html";
import { type Line, print } from "./line";
import { outline } from "./outline";
import { prose } from "./prose";
import { Refusal, type Room, type View } from "./protocol";
import { resolve } from "./refs";
import { pageRoot, snapshot } from "./snapshot";
import { countFitting, firstInViewport, shortened } from "./trim";

export interface ReadRequest {
  view: View;
  room: Room;
  find?: string | undefined;
  /** Reads only this element. */
  id?: number | undefined;
  /** The first line, counting from 1. */
  from?: number | undefined;
}

export interface Reading {
  text: string;
  first: number;
  last: number;
  total: number;
  matches: number;
  /** The only line was too long for the room. */
  cut: boolean;
}

export function read(request: ReadRequest): Reading {
  const { find, from, room } = request;
  if (document.contentType === "application/pdf") throw new Refusal("This tab shows a PDF, which cannot be read yet.");
  const all = render(request);
  const { lines, matches } = find ? findLines(all, find) : { lines: all, matches: 0 };
  if (from && from > Math.max(lines.length, 1)) {
    throw new Refusal(`There are only ${lines.length} lines, so from=${from} is past the end.`);
  }
  let start = (from ?? 1) - 1;
  if (!from && !find && countFitting(lines, 0, room) < lines.length) start = firstInViewport(lines);
  const shown = lines.slice(start, start + countFitting(lines, start, room));
  const tooLong = shown.length === 0 ? lines[start] : undefined;
  if (tooLong) shown.push(shortened(tooLong, room));
  const text = shown.map((line) => print(line)).join("\n");
  return { text, first: start + 1, last: start + shown.length, total: lines.length, matches, cut: Boolean(tooLong) };
}

function render({ view, id, find }: ReadRequest): Line[] {
  const part = id === undefined ? undefined : resolve(id);
  if (view === "html") return html(part?.element ?? pageRoot());
  const items = part ? [part] : snapshot(pageRoot());
  return view === "text" ? prose(items) : outline(items, Boolean(part || find));
}
