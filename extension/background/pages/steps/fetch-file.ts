// Fetches a file with the browser's cookies, and tells a file from a page that came in its place.

import { limits } from "../../../../wasm/embed/api.gen";
import { bytesOf } from "../../../../wasm/embed/blob";
import { clip } from "../../../page/text";
import type { Run } from "../call";
import { Blocked, isBlocked } from "../sites";

export interface Arrival {
  url: string;
  status: number;
  headers: Headers;
  /** What the page suggested. */
  name?: string | undefined;
  content: Uint8Array<ArrayBuffer>;
}

/** Why no file was saved, as a clause. */
export class NoFile extends Error {}

export const SIGN_IN = "a sign-in page came in the file's place. Sign in, or hand over to the user, and try again";
const FETCH_RESERVE_MS = 2500;

export function tooLarge(mostBytes: number): NoFile {
  return new NoFile(`the file is over the limit of ${mostBytes >> 20} MiB. Ask the user to download it`);
}

export async function fetchFile(run: Run, url: string, name?: string): Promise<Arrival> {
  return run.step(async (ended) => {
    const late = AbortSignal.timeout(Math.max(run.deadline - FETCH_RESERVE_MS - Date.now(), 1));
    try {
      const response = await fetch(url, { credentials: "include", signal: AbortSignal.any([ended, late]) });
      if (isBlocked(run.progress.settings, response.url)) throw new Blocked();
      const content = await collect(
        response.body ?? [],
        Number(response.headers.get("content-length")),
        limits.pageFileBytes,
      );
      return { url: response.url, status: response.status, headers: response.headers, name, content };
    } catch (error) {
      if (late.aborted) throw new NoFile("the file did not arrive in time");
      throw error instanceof TypeError ? new NoFile("the server could not be reached, or broke off") : error;
    }
  });
}

export async function collect(
  parts: AsyncIterable<Uint8Array<ArrayBuffer>> | [],
  stated: number,
  mostBytes: number,
): Promise<Uint8Array<ArrayBuffer>> {
  if (stated > mostBytes) throw tooLarge(mostBytes);
  const all: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const part of parts) {
    size += part.length;
    if (size > mostBytes) throw tooLarge(mostBytes);
    all.push(part);
  }
  return bytesOf(new Blob(all));
}

/** The file for the workspace. `path` is where the model wants it. */
export function fileOf(arrival: Arrival, path: string | undefined) {
  const { status, headers, content } = arrival;
  const name = nameOf(arrival);
  const start = new TextDecoder().decode(content.subarray(0, 200_000));
  const isPage =
    /^\s*(<!doctype html|<html)/i.test(start) ||
    (/html/.test(headers.get("content-type") ?? "") && start.trimStart().startsWith("<"));
  if (status === 401 || (isPage && /<input[^>]+type=["']?password/i.test(start))) throw new NoFile(SIGN_IN);
  if (status >= 400) throw new NoFile(`the server answered with HTTP status ${status}`);
  if (content.length === 0) throw new NoFile("the server sent nothing");
  if (
    isPage &&
    !/\.(x?html?|xls|doc)$/i.test(
      path && !path.endsWith("/") ? path : headers.has("content-disposition") || arrival.name ? name : "",
    )
  ) {
    throw new NoFile(
      `a web page came in the file's place, from ${clip(arrival.url, 200)}. It may ask for a sign-in: open it with page_open`,
    );
  }
  return { path, name, data: content.toBase64() };
}

function nameOf({ headers, url, name }: Arrival): string {
  const disposition = headers.get("content-disposition") ?? "";
  const encoded = /filename\*=[\w-]*'[\w-]*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename=(?:"((?:[^"\\]|\\.)*)"|([^;]+))/i.exec(disposition) ?? [];
  // A header arrives as one character for each byte.
  const stated = (quoted?.replace(/\\(.)/g, "$1") ?? bare)?.replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16)}`,
  );
  const chosen =
    encoded ?? stated ?? (name ? encodeURIComponent(name) : (URL.parse(url)?.pathname.split("/").at(-1) ?? ""));
  const decoded = new URLSearchParams(`_=${chosen.replace(/[+&]/g, encodeURIComponent)}`).get("_") || "download";
  return headers.get("content-type")?.includes("pdf") && !/\.pdf$/i.test(decoded) ? `${decoded}.pdf` : decoded;
}
