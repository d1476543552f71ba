import { own, parseUrl } from "./files";
import { log, post } from "./host";
import { navigate } from "./navigation";

/** The blobs behind a page's URLs, which it often revokes as soon as it has clicked on one. */
const blobs = new Map<string, Blob | MediaSource>();

export function followLinks(): void {
  // A listener that is added to the window during the capture phase runs after all of the page's own.
  for (const [type, handle] of [
    ["click", clicked],
    ["submit", submitted],
  ] as const) {
    addEventListener(
      type,
      () => {
        removeEventListener(type, handle);
        addEventListener(type, handle);
      },
      true,
    );
  }
  const { click } = HTMLElement.prototype;
  HTMLAnchorElement.prototype.click = function () {
    if (!this.isConnected) this.addEventListener("click", clicked, { once: true });
    click.call(this);
  };
  window.open = (address) => {
    if (address) follow(String(address));
    return null;
  };
  const { createObjectURL, revokeObjectURL } = URL;
  URL.createObjectURL = (content) => {
    const url = createObjectURL(content);
    blobs.set(url, content);
    return url;
  };
  URL.revokeObjectURL = (url) => {
    blobs.delete(url);
    revokeObjectURL(url);
  };
}

function clicked(event: Event): void {
  const link = event.composedPath().find((node) => node instanceof Element && node.matches(":any-link")) as
    | Element
    | undefined;
  const address = link?.getAttribute("href") ?? link?.getAttribute("xlink:href");
  if (event.defaultPrevented || address == null || /^\s*javascript:/i.test(address)) return;
  event.preventDefault();
  const name = link?.getAttribute("download");
  if (name == null || !(own(address) || /^(?:blob|data):/.test(address))) follow(address);
  else void offer(address, name || address.replace(/^(?:blob|data):.*|.*\//s, "") || "download");
}

function follow(address: string): void {
  const url = parseUrl(address);
  if (url && !own(url)) post({ type: "link", url: url.href });
  else navigate(address);
}

async function offer(address: string, name: string): Promise<void> {
  const content = blobs.get(address) ?? (await (await fetch(address)).blob());
  if (content instanceof Blob) post({ type: "download", name: name.slice(-255), content });
}

function submitted(event: Event): void {
  const form = event.target as HTMLFormElement;
  const method = form.getAttribute("method")?.toLowerCase() ?? "get";
  if (event.defaultPrevented || method === "dialog") return;
  event.preventDefault();
  const url = own(form.getAttribute("action") || location.href);
  if (!url || method !== "get") {
    log("warn", "A form was not sent, as a preview has no server.");
    return;
  }
  url.search = String(new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)])));
  navigate(url.href);
}
