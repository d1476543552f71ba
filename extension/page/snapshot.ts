// Turns the drawn page into a tree of text, controls and structure. It changes nothing.
import { drawnChildren, shadowOf } from "./dom";
import { NAME_LENGTH, nameOf } from "./names";
import { isControl, isTabStop, looksClickable, roleOf, scrolls } from "./roles";
import { isToggle, statesOf } from "./states";
import { clip } from "./text";
import { cutOffBy, hidesAll, hidesText, isDrawn } from "./visibility";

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

/** A smaller frame is a tracker, or talks to another site. */
const SMALLEST_FRAME = 12;
const HAND = /^(pointer|grab|move)$/;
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

export interface Scope {
  onShadow?: (shadow: ShadowRoot) => void;
  /** Leaves an element out, with all that is in it. */
  skips?: ((element: Element) => boolean) | undefined;
}

/** The least that a line takes beside its text. */
const LINE_CHARS = 8;

class Walk {
  /** Something was left out for want of room. */
  partial = false;

  /** The walk ends after about `left` characters. */
  constructor(
    private readonly scope: Scope,
    private left = Number.POSITIVE_INFINITY,
  ) {}

  element(element: Element, into: Siblings, inPointer: boolean): void {
    if (this.scope.skips?.(element)) {
      into.endLine();
      return;
    }
    const style = getComputedStyle(element);
    if (hidesAll(element, style)) return;
    const display = style.display;
    const block = element.localName === "br" || !/^(inline|contents|ruby)/.test(display);
    const pointer = HAND.test(style.cursor);
    if (block) into.endLine();
    const item = style.visibility === "visible" ? classify(element, style, pointer && !inPointer) : null;
    if (item) {
      // The outline starts where a box is scrolled to, which may be anywhere.
      this.left -=
        item.states.includes("scrollable") && element.scrollTop > 0
          ? Number.NEGATIVE_INFINITY
          : item.operable
            ? 2 * LINE_CHARS
            : 0;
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
    if (shadow) this.scope.onShadow?.(shadow);
    const isCutOff = cutOffBy(element, style);
    let unseen: boolean | undefined;
    for (const child of drawnChildren(element, shadow)) {
      this.partial ||= this.left < 0;
      if (this.partial) return;
      if (child instanceof Text) {
        const size = child.data.trim().length;
        if (size > 0) unseen ??= hidesText(element, style);
        if (size > 0 && unseen) continue;
        this.left -= size;
        const keepsSpace = style.whiteSpaceCollapse !== "collapse";
        into.addText(keepsSpace ? child.data : child.data.replace(/\s+/g, " "), element);
      } else if (child instanceof Element && !isCutOff?.(child)) {
        this.element(child, into, pointer);
      }
    }
  }

  /** A label's text is its control's name already, and a label stands in for a toggle or a file input that is not drawn. */
  private label(label: HTMLLabelElement, control: HTMLElement, style: CSSStyleDeclaration, into: Siblings): void {
    const inside = new Siblings();
    this.children(label, style, inside, style.cursor === "pointer");
    const drawn = isDrawn(control);
    const standsIn = !drawn && worksByLabel(control) && style.visibility === "visible";
    if (standsIn) into.add(toggleItem(control));
    const repeatsName =
      (drawn || standsIn) &&
      !control.matches("[aria-label], [aria-labelledby]") &&
      isControl(roleOf(control)) &&
      contentOf(inside.items).length <= NAME_LENGTH;
    for (const item of inside.items) if (item.role !== "text" || !repeatsName) into.add(item);
  }
}

function worksByLabel(element: Element): element is HTMLInputElement {
  return isToggle(element) || element.matches("input[type=file]");
}

function classify(element: Element, style: CSSStyleDeclaration, startsPointer: boolean): Item | null {
  const role = roleOf(element);
  if (isControl(role) || role === "canvas") return { ...blank(role, element), operable: true };
  if (scrolls(element, style)) return { ...blank(role || "group", element), operable: true, states: ["scrollable"] };
  if (role === "frame" && Math.min(element.clientWidth, element.clientHeight) < SMALLEST_FRAME) return null;
  if (role === "frame") return blank(role, element);
  if (role === "listbox") return { ...blank(role, element), operable: true };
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
export function snapshot(root: Element | null, scope: Scope = {}): Item[] {
  const top = new Siblings();
  if (root) new Walk(scope).element(root, top, false);
  return top.items;
}

/** About the first `chars` characters of a snapshot. */
export function snapshotStart(root: Element | null, chars: number): { items: Item[]; partial: boolean } {
  const [top, walk] = [new Siblings(), new Walk({}, chars)];
  if (root) walk.element(root, top, false);
  return { items: top.items, partial: walk.partial };
}

/** An element that is no control, as the target of a step. */
export function areaOf(element: Element): Item {
  if (element === document.body || element === document.documentElement) return blank("page", element);
  return { ...blank("area", element), name: clip(contentOf(snapshotStart(element, NAME_LENGTH).items), 80) };
}

export function pageRoot(): Element | null {
  return document.body ?? document.documentElement;
}

/** The element as a snapshot would list it now, or undefined if it would not. */
export function itemOf(element: Element): Item | undefined {
  if (worksByLabel(element) && !isDrawn(element)) {
    return Array.from(element.labels ?? []).some(isDrawn) ? toggleItem(element) : undefined;
  }
  if (!element.checkVisibility() && getComputedStyle(element).display !== "contents") return undefined;
  const style = getComputedStyle(element);
  if (!classify(element, style, HAND.test(style.cursor))) return undefined;
  return snapshot(element).find((item) => item.element === element && item.role !== "text");
}
