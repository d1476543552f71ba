// What the page script and the service worker agree on.

/** A password that the user saved for the document's origin. */
export interface Password {
  name: string;
  value: string;
}

export interface Request {
  operation: string;
  args: unknown;
  /** With this set, any other document only says who it is. */
  meantFor?: string | undefined;
  passwords?: Password[] | undefined;
}

/** It travels as JSON text, so that the ids in it can be turned into refs in one pass. */
export interface Reply<Value> {
  value?: Value;
  refusal?: string;
  /** A random name for this document. */
  document: string;
  /** How many element ids this document has given out. They count from 0. */
  ids: number;
  url: string;
  origin: string;
  title: string;
  /** Where the links that the value shows lead. */
  links: string[];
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

/** An element of this document, or else the frame to look for it in. */
export type Found = { id: number; point?: Point | undefined } | { frame: true; point?: Point | undefined };

/** A file's name, media type and content in base64. */
export interface FileData {
  name: string;
  type: string;
  data: string;
}

/** An expected failure, whose message is for the model. */
export class Refusal extends Error {}
