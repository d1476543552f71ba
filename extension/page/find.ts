import type { Line } from "./line";

const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").toLowerCase();

/** The lines that hold the words, whatever their case and accents, each with its neighbours. */
export function findLines(lines: Line[], words: string): { lines: Line[]; matches: number } {
  const wanted = fold(words).trim();
  // The outline quotes its text.
  const forms = [wanted, JSON.stringify(wanted).slice(1, -1)];
  const found: Line[] = [];
  let matches = 0;
  let next = 0;
  for (const [index, line] of lines.entries()) {
    const text = fold(`${line.text} ${line.tail ?? ""}`);
    if (!forms.some((form) => text.includes(form))) continue;
    matches++;
    const start = Math.max(next, index - 1);
    if (start > next && found.length > 0) found.push({ depth: 0, element: line.element, text: "…" });
    next = index + 3;
    found.push(...lines.slice(start, next));
  }
  return { lines: found, matches };
}
