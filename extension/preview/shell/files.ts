// The workspace as the page sees it: files under a base URL.

import { encodePath } from "../policy";
import { log, read } from "./host";

export interface PageFile {
  path: string;
  /** What the file's own references are relative to. */
  url: URL;
  content: Blob;
}

// The browser sniffs the other kinds of image, font and media.
const types: Record<string, string> = {
  css: "text/css",
  csv: "text/csv",
  gif: "image/gif",
  htm: "text/html",
  html: "text/html",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  js: "text/javascript",
  json: "application/json",
  mjs: "text/javascript",
  png: "image/png",
  svg: "image/svg+xml",
  txt: "text/plain",
  vtt: "text/vtt",
  wasm: "application/wasm",
  webp: "image/webp",
  xml: "application/xml",
};

const loads = new Map<string, Promise<PageFile | undefined>>();
const names = new Map<string, string>();
let base = "";

/** A URL that fails to load, as a missing file's would. */
export const nowhere = URL.createObjectURL(new Blob());
URL.revokeObjectURL(nowhere);

export function setBase(url: string): void {
  base = url;
}

/** Stands in for URL.parse: the shell shares its globals with the page, and so has no polyfills. */
export function parseUrl(reference: string, from: URL | string = location.href): URL | undefined {
  try {
    return new URL(reference, from);
  } catch {
    return undefined;
  }
}

/** The URL of a reference, if it leads into the workspace. */
export function own(reference: unknown, from: URL | string = location.href): URL | undefined {
  const text = String(reference).trim();
  const url = text && !/^(?:#|blob:|data:)/.test(text) ? parseUrl(text, from) : undefined;
  return url?.href.startsWith(`${location.origin}/`) ? url : undefined;
}

export function pathOf({ origin, pathname }: URL): string {
  const path = (origin + pathname).startsWith(base) ? (origin + pathname).slice(base.length) : pathname;
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** "/a.css" is from the site's root, which is the page's folder or one above it. */
function candidates(url: URL): string[] {
  const path = pathOf(url).replace(/(^|\/)$/, "$1index.html");
  if (url.href.startsWith(base)) return [path];
  const folders = pathOf(new URL(location.href)).split("/").slice(0, -1);
  return [...folders.keys(), folders.length].map((up) =>
    (folders.slice(0, folders.length - up).join("/") + path).replace(/^\//, ""),
  );
}

/** Tells the console of a missing file, once. */
export function load(url: URL): Promise<PageFile | undefined> {
  let loading = loads.get(url.pathname);
  if (!loading) {
    loading = read(candidates(url).slice(0, 64)).then((found) => {
      if (!found) return void log("error", `There is no file ${pathOf(url)}.`);
      const type = types[found.path.split(".").at(-1)?.toLowerCase() ?? ""] ?? "";
      return {
        path: found.path,
        url: new URL(base + encodePath(found.path)),
        content: new Blob([found.content], { type }),
      };
    });
    loads.set(url.pathname, loading);
  }
  return loading;
}

export function blobUrl(path: string, content: Blob): string {
  const url = URL.createObjectURL(content);
  names.set(url, path);
  return url;
}

/** Puts the workspace's names for files into a message of the browser's. */
export function withPaths(text: string): string {
  return text.replace(/blob:null\/[\w-]+/g, (url) => names.get(url) ?? url).replaceAll(base, "");
}

/** Does the work for each file only once. */
export function perFile<T>(make: (file: PageFile) => T): (file: PageFile) => T {
  const made = new Map<string, T>();
  return (file) => {
    if (!made.has(file.path)) made.set(file.path, make(file));
    return made.get(file.path) as T;
  };
}

export const plainUrl = perFile((file) => blobUrl(file.path, file.content));
