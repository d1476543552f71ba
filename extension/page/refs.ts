// An id names one element of this document under one label. The service worker turns ids into refs.
import { ID_MARK, Refusal } from "./protocol";
import { areaOf, type Item, itemOf } from "./snapshot";
import { clip, quote } from "./text";
import { isDrawn } from "./visibility";

const entries: { element: WeakRef<Element>; label: string; area: boolean }[] = [];
// An element can be both a control and an area, each under its own label.
const newestIds = { control: new WeakMap<Element, number>(), area: new WeakMap<Element, number>() };

export function idCount(): number {
  return entries.length;
}

export function labelOf(item: Item): string {
  // A row has no name, and a list that recycles its rows changes only their text.
  const name = item.name || (/^(row|cell|gridcell|columnheader)$/.test(item.role) ? clip(item.content, 200) : "");
  return name ? `${item.role} ${quote(name)}` : item.role;
}

function marked(id: number): string {
  return `[${ID_MARK}${id}${ID_MARK}]`;
}

/** A new label gets a new id. */
export function idOf(item: Item): number {
  const label = labelOf(item);
  const area = item.role === "area" || item.role === "page";
  const newestId = newestIds[area ? "area" : "control"];
  let id = newestId.get(item.element);
  if (id === undefined || entries[id]?.label !== label) {
    id = entries.push({ element: new WeakRef(item.element), label, area }) - 1;
    newestId.set(item.element, id);
  }
  return id;
}

/** The item's ref as it is written in text. */
export function refOf(item: Item): string {
  return marked(idOf(item));
}

export function mention(item: Item): string {
  return item.role === "page" ? "the page" : `${labelOf(item)} ${refOf(item)}`;
}

/** The item that an id still names. */
export function resolve(id: number): Item {
  const entry = entries[id];
  if (!entry) throw new Refusal("That ref is not from this page. Read the page again.");
  const was = `${entry.label} ${marked(id)}`;
  const element = entry.element.deref();
  if (!element?.isConnected) throw new Refusal(`${was} is no longer on the page. Read the page again.`);
  const item = entry.area ? isDrawn(element) && areaOf(element) : itemOf(element);
  if (!item) throw new Refusal(`${was} is hidden now. Read the page again.`);
  if (idOf(item) !== id) {
    throw new Refusal(
      `${was} has changed its label: it is now ${mention(item)}. Check that it is still what you want.`,
    );
  }
  return item;
}
