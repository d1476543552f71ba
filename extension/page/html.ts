// Renders the html view: the markup of what is visible, with shadow roots in place.
import { drawnChildren } from "./dom";
import { isFrame } from "./frames";
import { addressOf, type Line } from "./line";
import { isSecret } from "./secrets";
import { clip, oneLine, wrap } from "./text";
import { cutOffBy, hidesAll, hidesText } from "./visibility";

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
  const links = [addressOf(element)].filter(Boolean);
  const isCutOff = cutOffBy(element, style);
  const add = (text: string, indent: number) => {
    for (const piece of wrap(text, WIDTH))
      lines.push({ depth: indent, element, text: piece, links, opensFrame: isFrame(element) });
  };
  add(`<${tag}${attributes(element)}>`, depth);
  if (VOID.has(tag)) return;
  for (const child of /^(svg|iframe|canvas|video|audio|object)$/.test(tag) ? [] : drawnChildren(element)) {
    if (child instanceof Element && !isCutOff?.(child)) write(child, depth + 1, lines);
    else if (child instanceof Text && child.data.trim() && !hidesText(element, style))
      add(escaped(oneLine(child.data)), depth + 1);
  }
  add(`</${tag}>`, depth);
  if (lines.length - at <= 3) {
    const parts = lines.splice(at);
    const inner = parts.find((line) => line.opensFrame) ?? { element };
    const text = parts.map((line) => line.text).join("");
    const merged = { ...inner, depth, links: parts.flatMap((line) => line.links ?? []) };
    lines.push(
      ...wrap(text, WIDTH).map((piece, index) => ({ ...merged, text: piece, ...(index > 0 && { opensFrame: false }) })),
    );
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
