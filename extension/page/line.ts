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
}

const DEEPEST_INDENT = 12;

export function print(line: Line, ref = line.item && refOf(line.item)): string {
  const indent = "  ".repeat(Math.min(line.depth, DEEPEST_INDENT));
  return indent + [line.text, ref, line.tail].filter(Boolean).join(" ");
}
