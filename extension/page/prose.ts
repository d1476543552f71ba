// Renders a snapshot as the text view: what a person reads, with headings, lists and tables marked.
import type { Line } from "./line";
import type { Item } from "./snapshot";
import { Columns, isTable } from "./tables";
import { readable, wrap } from "./text";

const WIDTH = 1000;

export function prose(items: Item[]): Line[] {
  const writer = new Writer();
  writer.items(items, new Columns());
  writer.endLine();
  return writer.lines;
}

class Writer {
  readonly lines: Line[] = [];
  #marker = "";
  #text = "";
  #element: Element | undefined;

  items(items: Item[], columns: Columns): void {
    for (const item of items) {
      if (item.startsLine) this.endLine();
      this.item(item, isTable(item) ? new Columns() : columns);
    }
  }

  private item(item: Item, columns: Columns): void {
    const { role, element } = item;
    const cells = role === "row" ? columns.cells(item) : null;
    if (role === "text") {
      this.write(item.name, element);
    } else if (cells) {
      this.write(`| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`, element);
    } else if (role === "frame") {
      this.write(" (a frame, which cannot be read yet) ", element);
    } else if (element.matches("input, textarea, select")) {
      this.write(` [${[item.name, ...item.states].filter(Boolean).join(" ")}] `, element);
    } else {
      if (role === "heading") this.#marker = `${"#".repeat(Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? 2))} `;
      if (role === "listitem") this.#marker = "- ";
      if (role === "button") this.write(" ", element);
      this.items(item.children, columns);
      if (role === "button") this.write(" ", element);
      if (role === "heading" || role === "listitem") {
        this.endLine();
        this.#marker = "";
      }
    }
  }

  private write(text: string, element: Element): void {
    this.#element ??= element;
    this.#text += text;
  }

  endLine(): void {
    const element = this.#element;
    const text = readable(this.#text).trim();
    this.#text = "";
    this.#element = undefined;
    if (!element || !text) return;
    // Only text that keeps its white space, such as code, holds line breaks.
    const parts = (this.#marker + (text.includes("\n") ? text : text.replace(/ {2,}/g, " "))).split("\n");
    for (const piece of parts.flatMap((part) => wrap(part, WIDTH))) this.lines.push({ depth: 0, element, text: piece });
    this.#marker = "";
  }
}
