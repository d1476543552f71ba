// Renders a snapshot as the outline: one line for each element, indented by structure.
import { addressOf, type Line } from "./line";
import { NAME_LENGTH } from "./names";
import { labelOf } from "./refs";
import { isCell, isField, isNamedByContent } from "./roles";
import type { Item } from "./snapshot";
import { Columns, isTable } from "./tables";
import { clip, oneLine, quote, wrap } from "./text";

const TEXT_WIDTH = 400;
/** These say nothing unless they have a name. */
const PLAIN = new Set(["group", "region", "img", "status", "row", "banner", "contentinfo"]);

/** With `addresses`, every link shows where it leads, and not only those with no name. */
export function outline(items: Item[], addresses = false): Line[] {
  const writer = new Writer(addresses);
  writer.items(items, 0, new Columns());
  return writer.lines;
}

class Writer {
  readonly lines: Line[] = [];

  constructor(private readonly addresses: boolean) {}

  items(items: Item[], depth: number, columns: Columns): void {
    for (const item of items) this.item(item, depth, isTable(item) ? new Columns() : columns);
  }

  private item(item: Item, depth: number, columns: Columns): void {
    const { role, element } = item;
    const cells = role === "row" ? columns.cells(item) : null;
    if (role === "text") {
      const text = oneLine(item.name);
      if (!text) return;
      for (const piece of wrap(text, TEXT_WIDTH)) this.lines.push({ depth, element, text: `text ${quote(piece)}` });
    } else if (cells) {
      this.add(item, depth, `row ${cells.map(quote).join(" | ")}`);
      this.controls(item.children, depth + 1, columns);
    } else if (!item.operable && (isCell(role) || (PLAIN.has(role) && !item.name))) {
      this.items(item.children, depth, columns);
    } else if (isField(role) || (isNamedByContent(role) && repeatsName(item))) {
      this.add(item, depth, labelOf(item));
      this.controls(item.children, depth + 1, columns);
    } else {
      this.group(item, depth, columns);
    }
  }

  private group(item: Item, depth: number, columns: Columns): void {
    const at = this.lines.length;
    this.add(item, depth, labelOf(item));
    this.items(item.children, depth + 1, columns);
    if (item.operable || item.name || item.role === "frame") return;
    const inside = this.lines.length - at - 1;
    if (inside === 0) {
      this.lines.pop();
    } else if (inside === 1 && item.role === "listitem") {
      this.lines[at] = { ...(this.lines.pop() as Line), depth };
    }
  }

  /** Lists only what can be operated, where the text has been given already. */
  private controls(items: Item[], depth: number, columns: Columns): void {
    for (const item of items) {
      if (item.operable || item.role === "frame") this.item(item, depth, columns);
      else this.controls(item.children, depth, columns);
    }
  }

  private add(item: Item, depth: number, text: string): void {
    const { element } = item;
    const tail = [...item.states];
    if (element instanceof HTMLAnchorElement && element.href && (this.addresses || !item.name)) {
      tail.push(`href=${quote(clip(element.href, 300))}`);
    } else if (item.role === "frame") {
      tail.push(URL.parse((element as HTMLIFrameElement).src)?.host ?? "");
    }
    const line = { depth, element, text, tail: tail.join(" "), opensFrame: item.role === "frame" };
    this.lines.push({ ...line, links: [addressOf(element)].filter(Boolean), ...(item.operable && { item }) });
  }
}

function repeatsName({ name, content }: Item): boolean {
  const text = oneLine(content);
  return text.length <= NAME_LENGTH && (name.includes(text) || !/[\p{L}\p{N}]/u.test(text));
}
