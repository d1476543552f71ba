import type { MemoryStore } from "./memory";
import type { Tool } from "./tools";

type Found<T> = T | undefined | Promise<T | undefined>;

export interface OpenOptions {
  /** Where the threads are kept: a folder's path in Node, a folder's name on OPFS in a browser, or memoryStore(). */
  store: string | MemoryStore;
  /**
   * Gives a connection's key, and the only origin that it may be sent to. It is asked for each request, and the
   * engine never sees the answer. With no key, the request goes without one.
   */
  keys?: (connection: string) => Found<{ origin: string; key: string | undefined }>;
  /** Gives the secret of the HTTP grant with a prefix, for a grant that names a header. */
  grantSecrets?: (prefix: string) => Found<string>;
  /** The app's own tools, by name. Every thread is offered them. */
  tools?: Record<string, Tool>;
}
