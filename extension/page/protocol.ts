// What the page script and the service worker agree on.

/** The registered symbol under which the page script keeps its entry point. */
export const ENTRY = "bobbin.page";

/** Runs an operation, unless it is meant for another document, and gives its Reply as JSON. */
export type Entry = (operation: string, args: unknown, meantFor: string | null) => Promise<string>;

export interface Reply<Value> {
  value?: Value;
  refusal?: string;
  /** A random name for this document. */
  document: string;
  /** How many element ids this document has given out. They count from 0. */
  ids: number;
  url: string;
  title: string;
}

/** Brackets an element id in text, for the service worker to turn into a ref. Page text never holds it. */
export const ID_MARK = "\uE000";

/** How much text a result may hold. */
export interface Room {
  chars: number;
  bytes: number;
}

export type View = "outline" | "text" | "html";

export interface Point {
  x: number;
  y: number;
}

/** An expected failure, whose message is for the model. */
export class Refusal extends Error {}
