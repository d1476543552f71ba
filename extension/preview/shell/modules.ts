// Each import names a module by its workspace URL, and import maps lead from there to blob URLs.
// So modules can import each other in a circle.

import { chromiumVersion } from "../../chromium";
import { decodeText } from "../decode";
import { blobUrl, load, nowhere, own, type PageFile, perFile, plainUrl } from "./files";
import { log } from "./host";
import { rewriteScript } from "./scripts";
import { sheetUrl } from "./styles";

interface Module {
  url: string;
  imports: PageFile[];
}

/** The entries of the page's own import maps, longest first. */
let pageImports: [string, string][] = [];
let unmapped: Record<string, string> = {};

export function takeImportMap(json: string): void {
  try {
    const entries = Object.entries(JSON.parse(json).imports ?? {}).map(([name, to]): [string, string] => [
      name,
      String(to),
    ]);
    pageImports = [...pageImports, ...entries].sort(([a], [b]) => b.length - a.length);
  } catch {
    // The browser reports it.
  }
}

/** The workspace URL that a specifier names, if it names one. */
function moduleUrl(specifier: string, from: URL | string): URL | undefined {
  const [name, to] =
    pageImports.find(([key]) => (key.endsWith("/") ? specifier.startsWith(key) : specifier === key)) ?? [];
  if (name !== undefined) return own(to + specifier.slice(name.length));
  return /^(?:\.{0,2}\/|[a-z-]+:)/.test(specifier) ? own(specifier, from) : undefined;
}

async function compile({ path, url }: PageFile, source: string, module: boolean): Promise<Module> {
  const imports: PageFile[] = [];
  const resolve = async (specifier: string) => {
    const target = moduleUrl(specifier, url);
    const file = target && (await load(target));
    if (file) imports.push(file);
    return file?.url.href ?? (target ? nowhere : specifier);
  };
  const code = await rewriteScript(source, { url: url.href, module, resolve });
  return { url: blobUrl(path, new Blob([code], { type: "text/javascript;charset=utf-8" })), imports };
}

const moduleOf = perFile(async (file): Promise<Module> => {
  let module: Module;
  if (file.content.type === "application/json") module = { url: plainUrl(file), imports: [] };
  else if (file.content.type === "text/css") module = { url: await sheetUrl(file), imports: [] };
  else module = await compile(file, await decodeText(file.content), true);
  unmapped[file.url.href] = module.url;
  return module;
});

async function link({ imports }: Module, seen = new Set<string>()): Promise<void> {
  const fresh = imports.filter(({ path }) => !seen.has(path) && seen.add(path));
  await Promise.all(fresh.map(async (file) => link(await moduleOf(file), seen)));
}

/** The URL to run a script from. With `inline`, that is the script, and the file is its page. */
export async function scriptUrl(file: PageFile, module: boolean, inline?: string): Promise<string> {
  const compiled = await (module && inline === undefined
    ? moduleOf(file)
    : compile(file, inline ?? (await decodeText(file.content)), module));
  await link(compiled);
  return compiled.url;
}

/** An import map of the modules that no earlier one has. */
export function importMapElement(): HTMLScriptElement {
  const text = JSON.stringify({ imports: unmapped });
  unmapped = {};
  return Object.assign(document.createElement("script"), { type: "importmap", text });
}

export function mapNewModules(): void {
  if (Object.keys(unmapped).length === 0) return;
  if (chromiumVersion < 133)
    log("warn", "A module that is loaded late can import others only in Chromium 133 or later.");
  const map = importMapElement();
  document.documentElement.append(map);
  map.remove();
}

/** Stands in for import(). */
export async function importModule(from: string, specifier: unknown, options?: ImportCallOptions): Promise<unknown> {
  const target = moduleUrl(String(specifier), from);
  const file = target && (await load(target));
  if (target && !file) throw new TypeError(`Failed to fetch dynamically imported module: ${specifier}`);
  const url = file ? await scriptUrl(file, true) : String(specifier);
  mapNewModules();
  const type = options?.with?.type;
  // The bundler takes only literal options.
  if (type === "json") return import(url, { with: { type: "json" } });
  return type === "css" ? import(url, { with: { type: "css" } }) : import(url);
}
