import { load, nowhere, own, type PageFile, plainUrl } from "./files";
import { log } from "./host";
import { scriptUrl, takeImportMap } from "./modules";
import { navigate } from "./navigation";
import { rewriteScript } from "./scripts";
import { rewriteStyles, sheetUrl } from "./styles";

/** The attributes by which each element loads a file. */
export const loaders: Record<string, string[]> = {
  audio: ["src"],
  feImage: ["href", "xlink:href"],
  image: ["href", "xlink:href"],
  img: ["src", "srcset"],
  input: ["src"],
  link: ["href"],
  script: ["src"],
  source: ["src", "srcset"],
  track: ["src"],
  use: ["href", "xlink:href"],
  video: ["src", "poster"],
};

export const loading = `${Object.keys(loaders)},style,[style]`;

/** An address in a srcset, which may hold commas, and what follows it up to the next. */
const candidate = /([^\s,]\S*[^\s,]|[^\s,])(,|\s[^,]*|$)/g;

/** The value that loads the same from the workspace, or undefined if there is nothing to change. */
export function rewritten(element: Element, name: string, value: string): Promise<string> | undefined {
  if (!Object.hasOwn(loaders, element.localName) || !loaders[element.localName]?.includes(name)) return undefined;
  // Such an address would get the extension's scheme.
  if (value.startsWith("//")) return Promise.resolve(`https:${value}`);
  if (name !== "srcset") {
    const url = own(value);
    return url && addressFor(element, url);
  }
  const parts = [...value.matchAll(candidate)].map(([, address = "", rest = ""]) => ({
    address,
    rest,
    url: own(address),
  }));
  if (!parts.some(({ url }) => url)) return undefined;
  return Promise.all(
    parts.map(
      async ({ address, rest, url }) => (url ? await addressFor(element, url) : address) + rest.replace(/,$/, ""),
    ),
  ).then((candidates) => candidates.join(", "));
}

async function addressFor(element: Element, url: URL): Promise<string> {
  // A script may set the address before the rel or the type.
  await undefined;
  if (element instanceof HTMLLinkElement && !/\bstylesheet\b/i.test(element.rel)) return "data:text/javascript,";
  const file = await load(url);
  if (!file) return nowhere;
  // It is the hash of the file before its references were changed.
  element.removeAttribute("integrity");
  if (element instanceof HTMLScriptElement) return scriptUrl(file, isModule(element));
  return element instanceof HTMLLinkElement ? sheetUrl(file) : plainUrl(file) + url.hash;
}

function isModule(script: HTMLScriptElement): boolean {
  return script.type.trim().toLowerCase() === "module";
}

/** Changes a style element or attribute, unless the page has changed it meanwhile. */
export async function restyle(element: Element): Promise<void> {
  for (const node of [element.localName === "style" ? element : null, element.getAttributeNode("style")]) {
    const css = node?.textContent;
    if (!node || !css || !/url\(|@import|image-set\(/i.test(css)) continue;
    const changed = await rewriteStyles(css, location.href);
    if (changed !== css && node.textContent === css) node.textContent = changed;
  }
}

/** Inline handlers such as onclick="location.reload()". */
export async function rewriteHandlers(element: Element): Promise<void> {
  for (const attribute of element.attributes) {
    if (!attribute.name.startsWith("on") || !attribute.value.includes("location")) continue;
    if (attribute.value.includes("__preview.")) continue;
    attribute.value = await rewriteScript(attribute.value, {
      url: location.href,
      module: false,
      resolve: async (to) => to,
    });
  }
}

export async function rewriteDocument(page: Document, file: PageFile & { source: string }): Promise<void> {
  for (const map of page.querySelectorAll("script[type=importmap i]")) takeImportMap(map.textContent);
  // Neither would know of the blob URLs.
  for (const rule of page.querySelectorAll("base, meta[http-equiv=content-security-policy i]")) rule.remove();
  // Chromium gives the body of every extension page a small system font.
  page.head.insertAdjacentHTML("afterbegin", "<style>body { font: revert-layer }</style>");
  if (page.querySelector("iframe[src], frame, object, embed"))
    log("warn", "A preview shows no frames or embedded documents.");
  followRefresh(page);
  const inlineScripts = rewriteInlineScripts(page, file);
  const elements = [...page.querySelectorAll("*")].map(async (element) => {
    for (const attribute of [...element.attributes]) {
      const value = rewritten(element, attribute.name, attribute.value);
      if (value) attribute.value = await value;
    }
    await restyle(element);
    await rewriteHandlers(element);
  });
  await Promise.all([...elements, ...inlineScripts]);
}

/** Runs each from a URL, after as many empty lines as precede it in the page. */
function rewriteInlineScripts(page: Document, file: PageFile & { source: string }): Promise<void>[] {
  const source = file.source.replace(/\r\n?/g, "\n");
  let at = 0;
  let lines = 0;
  return [...page.querySelectorAll<HTMLScriptElement>("script:not([src])")].map(async (script) => {
    if (
      !(script instanceof HTMLScriptElement) ||
      !/^(?:module|(?:text|application)\/javascript)?$/i.test(script.type.trim())
    )
      return;
    const start = Math.max(source.indexOf(`>${script.text}</`, at), at);
    lines += source.slice(at, start).split("\n").length - 1;
    at = start;
    // These mean nothing on an inline script, but would on this one.
    if (!isModule(script)) for (const name of ["async", "defer"]) script.removeAttribute(name);
    script.setAttribute("src", await scriptUrl(file, isModule(script), "\n".repeat(lines) + script.text));
  });
}

function followRefresh(page: Document): void {
  for (const meta of page.querySelectorAll<HTMLMetaElement>("meta[http-equiv=refresh i]")) {
    const [, seconds, to = ""] = /^\s*([\d.]+)(?:[;,\s]+(?:url\s*=\s*)?["']?([^"']*))?/i.exec(meta.content) ?? [];
    meta.remove();
    if (seconds) setTimeout(() => navigate(to), Number(seconds) * 1000);
  }
}
