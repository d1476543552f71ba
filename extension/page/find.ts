import type { Line } from "./line";
import { areaOf } from "./snapshot";
import { fold } from "./text";

/**
 * The lines that hold the words, whatever their case and accents, each with its neighbours. With `refs`,
 * matching text gets a ref too, since nothing shows that a script listens for clicks on it.
 */
export function findLines(lines: Line[], words: string, refs: boolean): { lines: Line[]; matches: number } {
  const wanted = fold(words);
  // The outline quotes its text.
  const forms = [wanted, JSON.stringify(wanted).slice(1, -1)];
  const matching = lines.map((line) => forms.some((form) => fold(`${line.text} ${line.tail ?? ""}`).includes(form)));
  const found: Line[] = [];
  let last = -1;
  for (const [index, line] of lines.entries()) {
    if (![-2, -1, 0, 1].some((offset) => matching[index + offset])) continue;
    if (last >= 0 && index > last + 1) found.push({ depth: 0, element: line.element, text: "…" });
    last = index;
    found.push(refs && matching[index] ? withRef(line) : line);
  }
  return { lines: found, matches: matching.filter(Boolean).length };
}

function withRef(line: Line): Line {
  const ownText = !line.item && line.text.startsWith("text ") && !line.element.matches("iframe, frame, body");
  if (!ownText) return line;
  // Most matches are never shown, so the item is made only for one that is.
  return Object.defineProperty({ ...line }, "item", { enumerable: true, get: () => areaOf(line.element) });
}
