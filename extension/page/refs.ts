// An id names one element of this document under one label. The service worker turns ids into refs.
import { ID_MARK, Refusal } from "./protocol";
import { type Item, itemOf } from "./snapshot";
import { clip, quote } from "./text";

const entries: { element: WeakRef<Element>; label: string }[] = [];
const newestId = new WeakMap<Element, number>();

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

/** The item's ref as it is written in text. A new label gets a new one. */
export function refOf(item: Item): string {
  const label = labelOf(item);
  let id = newestId.get(item.element);
  if (id === undefined || entries[id]?.label !== label) {
    id = entries.push({ element: new WeakRef(item.element), label }) - 1;
    newestId.set(item.element, id);
  }
  return marked(id);
}

export function mention(item: Item): string {
  return `${labelOf(item)} ${refOf(item)}`;
}

/** The item that an id still names. */
export function resolve(id: number): Item {
  const entry = entries[id];
  if (!entry) throw new Refusal("That ref is not from this page. Read the page again.");
  const was = `${entry.label} ${marked(id)}`;
  const element = entry.element.deref();
  if (!element?.isConnected) throw new Refusal(`${was} is no longer on the page. Read the page again.`);
  const item = itemOf(element);
  if (!item) throw new Refusal(`${was} is hidden now. Read the page again.`);
  if (labelOf(item) !== entry.label || newestId.get(element) !== id) {
    throw new Refusal(
      `${was} has changed its label: it is now ${mention(item)}. Check that it is still what you want.`,
    );
  }
  return item;
}
