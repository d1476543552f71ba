import { refOf } from "./refs";
import type { Item } from "./snapshot";

/** One line of any view. Its ref is given out only when the line is shown. */
export interface Line {
  depth: number;
  text: string;
  /** Where on the page it is. */
  element: Element;
  /** The operable item whose ref follows the text. */
  item?: Item;
  /** What follows the ref. */
  tail?: string;
  /** Where its links lead. */
  links?: string[];
  /** The lines of the document in `element` go after it. */
  opensFrame?: boolean;
}

const DEEPEST_INDENT = 12;
const shownLinks = new Set<string>();

export function print(line: Line, ref = line.item && refOf(line.item)): string {
  const indent = "  ".repeat(Math.min(line.depth, DEEPEST_INDENT));
  return indent + [line.text, ref, line.tail].filter(Boolean).join(" ");
}

/** Prints lines for the model. */
export function show(lines: Line[]): string {
  for (const { links = [] } of lines) noteLinks(links);
  return lines.map((line) => print(line)).join("\n");
}

export function noteLinks(links: string[]): void {
  for (const link of links) shownLinks.add(link);
}

export function takeShownLinks(): string[] {
  const links = [...shownLinks];
  shownLinks.clear();
  return links;
}

export function addressOf(element: Element): string {
  const linked = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
  return linked && /^https?:/.test(element.href) ? element.href : "";
}
