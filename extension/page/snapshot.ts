// Turns the drawn page into a tree of text, controls and structure. It changes nothing.
import { drawnChildren, shadowOf } from "./dom";
import { NAME_LENGTH, nameOf } from "./names";
import { isControl, isTabStop, looksClickable, roleOf, scrolls } from "./roles";
import { isToggle, statesOf } from "./states";
import { hidesAll, hidesText, isDrawn } from "./visibility";

export interface Item {
  /** "text" for a run of text, which is then the name. */
  role: string;
  name: string;
  element: Element;
  /** It can be clicked, typed in or scrolled, so it gets a ref. */
  operable: boolean;
  /** It is drawn on a new line, not beside the item before it. */
  startsLine: boolean;
  /** All the visible text inside it. */
  content: string;
  states: string[];
  children: Item[];
}

/** The children of these are a value or a fallback, not content. */
const OPAQUE = new Set("input textarea select iframe frame canvas video audio object".split(" "));

class Siblings {
  readonly items: Item[] = [];
  #lineEnded = false;

  endLine(): void {
    this.#lineEnded = true;
  }

  add(item: Item): void {
    item.startsLine ||= this.#lineEnded;
    this.#lineEnded = false;
    this.items.push(item);
  }

  addText(text: string, element: Element): void {
    const last = this.items.at(-1);
    if (last?.role === "text" && !this.#lineEnded) {
      last.name += text;
      last.content = last.name;
    } else if (text.trim() || (last && !this.#lineEnded)) {
      this.add({ ...blank("text", element), name: text, content: text });
    }
  }
}

function blank(role: string, element: Element): Item {
  return { role, name: "", element, operable: false, startsLine: false, content: "", states: [], children: [] };
}

export function contentOf(items: Item[]): string {
  let content = "";
  for (const item of items) {
    if (item.startsLine) content += " ";
    content += item.role === "img" ? ` ${item.name} ` : item.content;
  }
  return content;
}

class Walk {
  constructor(private readonly onShadow?: (shadow: ShadowRoot) => void) {}

  element(element: Element, into: Siblings, inPointer: boolean): void {
    const style = getComputedStyle(element);
    if (hidesAll(element, style)) return;
    const display = style.display;
    const block = element.localName === "br" || !/^(inline|contents|ruby)/.test(display);
    const pointer = style.cursor === "pointer";
    if (block) into.endLine();
    const item = style.visibility === "visible" ? classify(element, style, pointer && !inPointer) : null;
    if (item) {
      const inside = new Siblings();
      this.children(element, style, inside, pointer);
      into.add(finish(item, inside.items));
    } else if (element instanceof HTMLLabelElement && element.control) {
      this.label(element, element.control, style, into);
    } else {
      // Boxes side by side are apart on the screen even with no space between them.
      const edge = /^(del|s|strike)$/.test(element.localName) ? "~~" : display.startsWith("inline-") ? " " : "";
      if (edge) into.addText(edge, element);
      this.children(element, style, into, pointer);
      if (edge) into.addText(edge, element);
    }
    if (block) into.endLine();
  }

  private children(element: Element, style: CSSStyleDeclaration, into: Siblings, pointer: boolean): void {
    if (OPAQUE.has(element.localName)) return;
    const shadow = shadowOf(element);
    if (shadow) this.onShadow?.(shadow);
    let unseen: boolean | undefined;
    for (const child of drawnChildren(element, shadow)) {
      if (child instanceof Text) {
        unseen ??= hidesText(style);
        if (unseen) continue;
        const keepsSpace = style.whiteSpaceCollapse !== "collapse";
        into.addText(keepsSpace ? child.data : child.data.replace(/\s+/g, " "), element);
      } else if (child instanceof Element) {
        this.element(child, into, pointer);
      }
    }
  }

  /** A label's text is its control's name already, and a label stands in for a toggle that is not drawn. */
  private label(label: HTMLLabelElement, control: HTMLElement, style: CSSStyleDeclaration, into: Siblings): void {
    const inside = new Siblings();
    this.children(label, style, inside, style.cursor === "pointer");
    const drawn = isDrawn(control);
    const standsIn = !drawn && isToggle(control) && style.visibility === "visible";
    if (standsIn) into.add(toggleItem(control));
    const repeatsName =
      (drawn || standsIn) &&
      !control.matches("[aria-label], [aria-labelledby]") &&
      isControl(roleOf(control)) &&
      contentOf(inside.items).length <= NAME_LENGTH;
    for (const item of inside.items) if (item.role !== "text" || !repeatsName) into.add(item);
  }
}

function classify(element: Element, style: CSSStyleDeclaration, startsPointer: boolean): Item | null {
  const role = roleOf(element);
  if (isControl(role)) return { ...blank(role, element), operable: true };
  if (scrolls(element, style)) return { ...blank(role || "group", element), operable: true, states: ["scrollable"] };
  if (looksClickable(element, startsPointer) || (!role && isTabStop(element))) {
    return {
      ...blank(/^(row|cell|gridcell|columnheader|heading|img)$/.test(role) ? role : "clickable", element),
      operable: true,
    };
  }
  return role ? blank(role, element) : null;
}

function finish(item: Item, children: Item[]): Item {
  item.children = children;
  item.content = contentOf(children);
  item.name = nameOf(item.element, item.role, item.content);
  if (item.operable) item.states.push(...statesOf(item.element, item.role, item.content));
  return item;
}

function toggleItem(toggle: HTMLInputElement): Item {
  return finish({ ...blank(roleOf(toggle), toggle), operable: true }, []);
}

/** What is visible of an element, itself included. */
export function snapshot(root: Element | null, onShadow?: (shadow: ShadowRoot) => void): Item[] {
  const top = new Siblings();
  if (root) new Walk(onShadow).element(root, top, false);
  return top.items;
}

export function pageRoot(): Element | null {
  return document.body ?? document.documentElement;
}

/** The element as a snapshot would list it now, or undefined if it would not. */
export function itemOf(element: Element): Item | undefined {
  if (isToggle(element) && !isDrawn(element)) {
    return Array.from(element.labels ?? []).some(isDrawn) ? toggleItem(element) : undefined;
  }
  if (!element.checkVisibility() && getComputedStyle(element).display !== "contents") return undefined;
  return snapshot(element).find((item) => item.element === element && item.role !== "text");
}
