import { folder, headersFor, policyOf } from "../preview/policy";

interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

interface InstallEvent extends Event {
  /** Only Chromium has it. */
  addRoutes?(rule: object): Promise<void>;
  waitUntil(work: Promise<void> | undefined): void;
}

/** Serves the shell of every preview. It holds no workspace file: its host gives it those. */
export function installPreviews(): void {
  // Otherwise every request of the extension's, those to a model too, would wake this worker and wait for it.
  addEventListener("install", (event) => {
    const others = { condition: { not: { urlPattern: `${location.origin}${folder}*` } }, source: "network" };
    // The first versions that have routes refuse "not", which must not fail the install.
    (event as InstallEvent).waitUntil((event as InstallEvent).addRoutes?.(others).catch(console.warn));
  });
  addEventListener("fetch", (event) => {
    const { request } = event as FetchEvent;
    if (request.url.startsWith(location.origin + folder))
      (event as FetchEvent).respondWith(shell(new URL(request.url)));
  });
}

async function shell(url: URL): Promise<Response> {
  const code = `${await (await fetch("/preview-shell.js")).text()}\n//# sourceURL=preview-shell.js`;
  // As it stands, a "<!--" in the code would change where the script ends.
  const page = `<!doctype html><script>eval(${JSON.stringify(code).replaceAll("<", "\\u003c")})</script>`;
  return new Response(page, { headers: headersFor(policyOf(url)) });
}
