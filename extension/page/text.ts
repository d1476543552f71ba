import { withoutSaved } from "./secrets";

// Private-use characters are icon glyphs (and our id mark); tag characters are text that no one can see.
const UNREADABLE = /[\p{Co}\u{E0000}-\u{E007F}\u200B\uFEFF\u00AD]/gu;

export function readable(text: string): string {
  return withoutSaved(text.replace(UNREADABLE, "")).toWellFormed();
}

export function oneLine(text: string): string {
  return readable(text).replace(/\s+/g, " ").trim();
}

/** Text as it is compared: in lower case, without accents, on one line. */
export function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").trim().toLowerCase();
}

/** Ends text at `length` or just before, never inside a surrogate pair. */
export function head(text: string, length: number): string {
  return text.slice(0, length).replace(/[\uD800-\uDBFF]$/, "");
}

export function clip(text: string, length: number): string {
  const line = oneLine(text);
  return line.length <= length ? line : `${head(line, length - 1)}…`;
}

/** Quoting keeps a page's words from passing for a line of the outline. */
export function quote(text: string): string {
  return JSON.stringify(text);
}

/** Splits text into pieces of at most `width`, at a space where there is one. */
export function wrap(text: string, width: number): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > width) {
    const most = head(text.slice(start, start + width), width);
    const space = most.lastIndexOf(" ");
    const piece = space > width / 2 ? most.slice(0, space + 1) : most;
    pieces.push(piece.trimEnd());
    start += piece.length;
  }
  return [...pieces, text.slice(start)];
}
