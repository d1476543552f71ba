import { thisPage } from "./address";
import { article } from "./article";
import { findLines } from "./find";
import { awaitGreetings, documentIn } from "./frames";
import { html } from "./html";
import { type Line, print, show } from "./line";
import { outline } from "./outline";
import { overlays } from "./overlays";
import { prose } from "./prose";
import { Refusal, type Room, type View } from "./protocol";
import { resolve } from "./refs";
import { heading, less } from "./room";
import { pageRoot, snapshot, snapshotStart } from "./snapshot";
import { head, readable, wrap } from "./text";
import { countFitting, firstInViewport, shortened } from "./trim";

export interface ReadRequest {
  view: View;
  room: Room;
  find?: string | undefined;
  /** Reads only this element. */
  id?: number | undefined;
  /** The first line, counting from 1. */
  from?: number | undefined;
  /** Asks for the whole too, if only a part fits. */
  keep?: boolean | undefined;
  /** The page's heading is to fit in the room too. */
  headed?: boolean | undefined;
}

export interface Reading {
  text: string;
  first: number;
  last: number;
  /** Absent if the page was not read to its end. */
  total?: number | undefined;
  matches: number;
  /** The only line was too long for the room. */
  cut: boolean;
  /** Menus and the like were left out. */
  contentOnly: boolean;
  whole?: string | undefined;
}

interface Survey {
  lines: Line[];
  partial?: boolean;
  contentOnly?: boolean;
}

/** A name or a row is settled within this many characters, so a walk may end that far past what is shown. */
const MARGIN_CHARS = 1500;
const LONGEST_WHOLE = 4_000_000;
const PDF_WIDTH = 1000;

/** What `read` has found, while the service worker fetches the rest. */
let pending: Survey = { lines: [] };

/** Reads the page, or else says what it needs for that. */
export function read(request: ReadRequest): Reading | "frames" | "pdf" {
  if (document.contentType === "application/pdf") return "pdf";
  const survey = render(request);
  if (!survey.lines.some((line) => line.opensFrame)) return excerpt(survey, request);
  pending = survey;
  return "frames";
}

/** Which of the frames' documents the reading shows. */
export async function shownDocuments({ among }: { among: string[] }): Promise<string[]> {
  await awaitGreetings(among);
  return pending.lines.flatMap((line) => (line.opensFrame && documentIn(line.element)) || []);
}

export function readWithFrames({ texts, ...request }: ReadRequest & { texts: Record<string, string> }): Reading {
  const survey = pending;
  pending = { lines: [] };
  const lines = survey.lines.flatMap((line): Line[] => {
    if (!line.opensFrame) return [line];
    const name = documentIn(line.element) ?? "";
    const inner = Object.hasOwn(texts, name) ? (texts[name] ?? "") : "(This frame cannot be read.)";
    const depth = request.view === "text" ? 0 : line.depth + 1;
    const inside = inner ? inner.split("\n").map((text) => ({ depth, text, element: line.element })) : [];
    return line.text ? [line, ...inside] : inside;
  });
  return excerpt({ ...survey, lines }, request);
}

export function readGiven({ text, ...request }: ReadRequest & { text: string }): Reading {
  const pieces = readable(text)
    .split("\n")
    .flatMap((line) => wrap(line, PDF_WIDTH));
  const lines = pieces.map((piece) => ({ depth: 0, text: piece, element: document.documentElement }));
  return excerpt({ lines }, { ...request, view: "text" });
}

function render({ view, id, find, from = 1, keep, room }: ReadRequest): Survey {
  const part = id === undefined ? undefined : resolve(id);
  if (view === "html") return { lines: html(part?.element ?? pageRoot()) };
  if (view === "outline" && !part && !find && !keep && from === 1 && scrollY === 0) return outlineStart(room);
  const items = part ? [part] : snapshot(pageRoot());
  if (view === "outline") return { lines: outline(items, Boolean(part || find)) };
  const content = part || find ? items : article(items);
  return { lines: prose(content), contentOnly: content !== items };
}

/** Walks no more of a page than the room can show, so that a long one is as quick as a short one. */
function outlineStart(room: Room): Survey {
  const ample = { chars: room.chars + MARGIN_CHARS, bytes: Number.POSITIVE_INFINITY };
  for (let chars = ample.chars; ; chars *= 2) {
    const { items, partial } = snapshotStart(pageRoot(), chars);
    const lines = outline(items);
    if (!partial || countFitting(lines, 0, ample) < lines.length) return { lines, partial };
  }
}

function excerpt({ lines: all, partial, contentOnly = false }: Survey, request: ReadRequest): Reading {
  const { find, from, view } = request;
  const { lines, matches } = find ? findLines(all, find, view === "outline") : { lines: all, matches: 0 };
  if (from && from > Math.max(lines.length, 1)) {
    throw new Refusal(`There are only ${lines.length} lines, so from=${from} is past the end.`);
  }
  let room = request.headed ? less(request.room, heading(thisPage())) : request.room;
  let start = (from ?? 1) - 1;
  let front = "";
  const fits = countFitting(lines, 0, room) === lines.length;
  if (!fits && !from && !find && request.id === undefined) {
    start = firstInViewport(lines);
    if (view === "outline") front = inFront(lines.slice(0, start + countFitting(lines, start, room)), room);
    room = less(room, front);
  }
  const shown = lines.slice(start, start + countFitting(lines, start, room));
  const tooLong = shown.length === 0 ? lines[start] : undefined;
  if (tooLong) shown.push(shortened(tooLong, room));
  const keeps = request.keep && !fits && !find;
  return {
    text: show(shown) + front,
    first: start + 1,
    last: start + shown.length,
    total: partial ? undefined : lines.length,
    matches,
    cut: Boolean(tooLong),
    contentOnly,
    whole: keeps ? head(lines.map((line) => print(line)).join("\n"), LONGEST_WHOLE) : undefined,
  };
}

/** What floats over the page but comes after the lines that are reached. */
function inFront(reached: Line[], room: Room): string {
  const missed = overlays().filter((overlay) => !reached.some(({ element }) => overlay.contains(element)));
  const lines = outline(missed.flatMap((overlay) => snapshot(overlay)));
  // A ref takes more room than its mark, which is all that the caller can measure.
  const text = show(lines.slice(0, countFitting(lines, 0, { chars: room.chars / 4, bytes: room.bytes / 4 })));
  return text && `\n… and in front of the page:\n${text}`;
}
