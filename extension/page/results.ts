// Reads a search engine's page of results by its structure, so that any engine will do.
import { addressOf, noteLinks } from "./line";
import { contentOf, snapshot } from "./snapshot";
import { clip, oneLine } from "./text";

export interface Result {
  title: string;
  url: string;
  snippet: string;
}

const MOST_RESULTS = 10;
const SNIPPET_CHARS = 240;
const AROUND = "nav, header, footer, form[role=search], [role=navigation], [role=contentinfo]";
const ADVERT = '#tads, #bottomads, .b_ad, .result--ad, [data-text-ad], [data-testid="ad"], [data-type="ad"]';
const HEADING = "h2, h3, h4, [role=heading], .title";

export function searchResults(): Result[] {
  const links = [...document.querySelectorAll("a[href]")].filter(
    (link) => !link.closest(`${AROUND}, ${ADVERT}`) && leadsAway(link),
  );
  const titled = links.filter((link) => link.closest(HEADING) || link.querySelector(HEADING));
  const picked = titled.length > 0 ? titled : links;
  const results = new Map<string, Result>();
  for (const link of picked) {
    const url = destinationOf(link);
    const title = link.checkVisibility() ? textOf(link.querySelector(HEADING) ?? link) : "";
    if (!title || results.has(url) || results.size === MOST_RESULTS) continue;
    let entry = link;
    const isAlone = (box: Element) => !picked.some((other) => box.contains(other) && destinationOf(other) !== url);
    while (entry.parentElement && entry.parentElement !== document.body && isAlone(entry.parentElement))
      entry = entry.parentElement;
    const beside = entry === link || entry.matches(HEADING) ? entry.nextElementSibling : entry;
    const snippet = beside && isAlone(beside) ? textOf(beside).replace(textOf(link), "") : "";
    results.set(url, { title: clip(title, 150), url, snippet: clip(snippet, SNIPPET_CHARS) });
  }
  noteLinks([...results.keys()]);
  return [...results.values()];
}

const textOf = (element: Element) => oneLine(contentOf(snapshot(element)));

function leadsAway(link: Element): boolean {
  const url = URL.parse(destinationOf(link));
  return (
    url !== null && (url.origin !== location.origin || (url.pathname !== location.pathname && url.pathname !== "/"))
  );
}

/** Engines send a click through an address of their own, which holds the real one. */
function destinationOf(link: Element): string {
  const address = addressOf(link);
  const url = URL.parse(address);
  const site = (host: string) => host.split(".").slice(-2).join(".");
  if (!url || site(url.hostname) !== site(location.hostname)) return address;
  for (const value of url.searchParams.values()) {
    // Bing writes it in base64, after "a1".
    const encoded = /^a1(aHR0c[\w-]{3}(?:[\w-]{4})*(?:[\w-]{2,3})?)$/.exec(value)?.[1];
    const inner = encoded ? new TextDecoder().decode(Uint8Array.fromBase64(encoded, { alphabet: "base64url" })) : value;
    if (/^https?:\/\//.test(inner) && url.pathname !== location.pathname) return URL.parse(inner)?.href ?? address;
  }
  return address;
}
