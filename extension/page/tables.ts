import { isCell } from "./roles";
import type { Item } from "./snapshot";
import { oneLine } from "./text";

const LONGEST_ROW = 900;
const WIDEST_SPAN = 30;

/** Lays out one table's rows in turn, so that every value stays under its heading. */
export class Columns {
  /** How many rows have been laid out. */
  rows = 0;
  #spanning: ({ text: string; rows: number } | undefined)[] = [];

  /** The row's cells as text, or null if the table only arranges other content. */
  cells(row: Item): string[] | null {
    const cells = row.children.filter((child) => child.role !== "text" || child.name.trim());
    if (cells.length === 0 || row.content.length > LONGEST_ROW) return null;
    if (!cells.every((cell) => isCell(cell.role)) || holdsTable(row)) return null;
    const texts: string[] = [];
    this.rows++;
    for (const { element, content } of cells) {
      this.#fillSpanned(texts);
      const { colSpan = 1, rowSpan = 1 } = element as Partial<HTMLTableCellElement>;
      for (let part = 0; part < Math.min(colSpan, WIDEST_SPAN); part++) {
        const text = part === 0 ? oneLine(content) : "";
        this.#spanning[texts.length] = { text, rows: rowSpan - 1 };
        texts.push(text);
      }
    }
    this.#fillSpanned(texts);
    return texts;
  }

  #fillSpanned(texts: string[]): void {
    for (let above = this.#spanning[texts.length]; above && above.rows > 0; above = this.#spanning[texts.length]) {
      above.rows--;
      texts.push(above.text);
    }
  }
}

export function isTable(item: Item): boolean {
  return item.role === "table" || item.role === "grid" || item.role === "treegrid";
}

function holdsTable(item: Item): boolean {
  return item.children.some((child) => isTable(child) || holdsTable(child));
}
