// Lays out a hunk's lines, in one column or in two.

import type { DiffLine, Hunk } from "../../../wasm/embed/api.gen";
import type { Span } from "../code/languages";

export interface Line {
  change: DiffLine["change"];
  text: string;
  /** Its numbers in the old and the new version. */
  from?: number;
  to?: number;
  /** The part that differs from the line that it replaces, or is replaced by. */
  marked?: [start: number, end: number];
  /** Names its line end, where that is a part of the change. */
  ending?: string;
}

export type Pair = [old: Line | undefined, fresh: Line | undefined];

const endings: Record<string, string> = { "\n": "LF", "\r\n": "CRLF", "": "no line end" };

/** The lines in order, and the same lines side by side. */
export function layOut({ from, to, lines: given }: Hunk): { lines: Line[]; pairs: Pair[] } {
  const ends = new Map<Line, string>();
  const lines = given.map(({ change, text }) => {
    const line: Line = { change, text: text.replace(/\r?\n$/, "") };
    if (change !== "added") line.from = from++;
    if (change !== "removed") line.to = to++;
    ends.set(line, text.slice(line.text.length));
    return line;
  });
  const pairs: Pair[] = [];
  let unmatched = 0;
  for (const line of lines) {
    const waiting = line.change === "added" ? pairs[unmatched] : undefined;
    if (waiting) waiting[1] = line;
    else pairs.push([line.from ? line : undefined, line.to ? line : undefined]);
    if (line.change !== "removed") unmatched = waiting ? unmatched + 1 : pairs.length;
  }
  for (const [old, fresh] of pairs) {
    if (!old?.change || !fresh) continue;
    markDifference(old, fresh);
    if (ends.get(old) !== ends.get(fresh)) for (const line of [old, fresh]) line.ending = endings[ends.get(line) ?? ""];
  }
  return { lines, pairs };
}

/** Marks whole words, and nothing in lines that have little in common. */
function markDifference(old: Line, fresh: Line): void {
  const [a = [], b = []] = [old, fresh].map(({ text }) => text.match(/[\p{L}\p{N}\p{M}_]+|./gsu) ?? []);
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [before, after] = [a.slice(0, start).join(""), a.slice(a.length - end).join("")];
  if ((before + after).trim().length * 4 < Math.max(old.text.trim().length, fresh.text.trim().length)) return;
  for (const line of [old, fresh]) line.marked = [before.length, line.text.length - after.length];
}

/** The part of some spans between two offsets. */
export function sliceSpans(spans: Span[], start: number, end = Infinity): Span[] {
  let offset = 0;
  return spans.flatMap((span) => {
    const text = span.text.slice(Math.max(start - offset, 0), Math.max(end - offset, 0));
    offset += span.text.length;
    return text ? { ...span, text } : [];
  });
}
