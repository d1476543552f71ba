// Renders a snapshot as Markdown.
import { addressOf, type Line } from "./line";
import { NAME_LENGTH } from "./names";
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
  #links: string[] = [];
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
    const address = role === "link" && item.name && addressOf(element);
    if (role === "text") {
      this.write(item.name, element);
    } else if (cells) {
      this.write(`| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`, element);
      this.endLine();
      if (columns.rows === 1) this.lines.push({ depth: 0, element, text: `|${" --- |".repeat(cells.length)}` });
    } else if (role === "frame") {
      this.endLine();
      this.lines.push({ depth: 0, element, text: "", opensFrame: true });
    } else if (address && new URL(address).origin !== location.origin && item.content.length < NAME_LENGTH) {
      // A site's own links would double the text, and the outline has them.
      this.#links.push(address);
      this.write(`[${item.name.replace(/[[\]]/g, "\\$&")}](${address})`, element);
    } else if (element.matches("input, textarea, select")) {
      this.write(` [${[item.name, ...item.states].filter(Boolean).join(" ")}] `, element);
    } else {
      if (role === "heading") this.#marker = `${"#".repeat(Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? 2))} `;
      if (role === "listitem") this.#marker = markerOf(element);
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
    const code = element.closest("pre") !== null;
    const body = code
      ? `\`\`\`\n${text}\n\`\`\``
      : this.#marker + (text.includes("\n") ? text : text.replace(/ {2,}/g, " "));
    const links = this.#links.splice(0);
    for (const piece of body.split("\n").flatMap((part) => wrap(part, WIDTH))) {
      this.lines.push({ depth: 0, element, text: piece, links });
    }
    this.#marker = "";
  }
}

function markerOf(item: Element): string {
  let indent = "";
  for (let above = item.parentElement?.closest("li"); above; above = above.parentElement?.closest("li")) indent += "  ";
  return `${indent}${item.parentElement?.localName === "ol" ? "1." : "-"} `;
}
