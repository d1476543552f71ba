// Renders the html view: the markup of what is visible, with shadow roots in place.
import { drawnChildren } from "./dom";
import type { Line } from "./line";
import { isSecret } from "./secrets";
import { clip, oneLine, wrap } from "./text";
import { hidesAll, hidesText } from "./visibility";

const WIDTH = 1000;
const ATTRIBUTE_LENGTH = 300;
const VOID = new Set("area br col embed hr img input source track wbr".split(" "));
/** A page may copy a password into any other attribute. */
const SECRET_ATTRIBUTES = new Set(["type", "id", "name", "autocomplete", "required", "disabled"]);

export function html(root: Element | null): Line[] {
  const lines: Line[] = [];
  if (root) write(root, 0, lines);
  return lines;
}

function write(element: Element, depth: number, lines: Line[]): void {
  const style = getComputedStyle(element);
  if (hidesAll(element, style)) return;
  const tag = element.localName;
  const at = lines.length;
  const add = (text: string, indent: number) => {
    for (const piece of wrap(text, WIDTH)) lines.push({ depth: indent, element, text: piece });
  };
  add(`<${tag}${attributes(element)}>`, depth);
  if (VOID.has(tag)) return;
  for (const child of /^(svg|iframe|canvas|video|audio|object)$/.test(tag) ? [] : drawnChildren(element)) {
    if (child instanceof Element) write(child, depth + 1, lines);
    else if (child instanceof Text && child.data.trim() && !hidesText(style))
      add(escaped(oneLine(child.data)), depth + 1);
  }
  add(`</${tag}>`, depth);
  if (lines.length - at <= 3) {
    const parts = lines.splice(at).map((line) => line.text);
    add(parts.join(""), depth);
  }
}

function attributes(element: Element): string {
  const secret = isSecret(element);
  return Array.from(element.attributes)
    .filter(({ name }) => (secret ? SECRET_ATTRIBUTES.has(name) : name !== "style" && !name.startsWith("on")))
    .map(({ name, value }) => ` ${oneLine(name)}="${escaped(clip(value, ATTRIBUTE_LENGTH)).replaceAll('"', "&quot;")}"`)
    .join("");
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
