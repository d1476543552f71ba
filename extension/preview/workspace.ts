// A thread's files through API v1, for the panel and the offscreen document alike.

import type { FileInfo } from "../../wasm/embed/api.gen";
import type { Client } from "../../wasm/embed/client";

export type Api = Pick<Client, "call">;

/** Reads exactly that version of a file. With no type, the bytes can never become a document. */
export async function readBlob(api: Api, thread: string, { path, size, digest }: FileInfo): Promise<Blob> {
  const parts: Blob[] = [];
  for (let offset = 0; offset < size; ) {
    const range = await api.call("files.read", { thread, path, offset });
    if (range.digest !== digest) throw new Error(`${path} changed while it was being read.`);
    const part = new Blob([Uint8Array.fromBase64(range.data)]);
    parts.push(part);
    offset += part.size;
  }
  return new Blob(parts, { type: "application/octet-stream" });
}
