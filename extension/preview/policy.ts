// The address of a preview's frame, and the headers that seal it.

/** The manifest lists this folder as sandboxed. It is not on disk, so a load that misses the service worker fails. */
export const folder = "/preview/";

export interface Policy {
  /** A page that nobody sees may open no dialog. */
  unseen: boolean;
  /** The HTTPS hosts that it may load from. */
  hosts: string[];
}

export const mostHosts = 16;

const hostPattern = /^(?:[a-z\d](?:[a-z\d_-]*[a-z\d])?\.)*[a-z\d](?:[a-z\d-]*[a-z\d])?(?::\d{1,5})?$/;

/** The host in what a person typed or pasted, if it is one plain name for HTTPS. */
export function httpsHost(text: string): string | undefined {
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  const plain = url?.protocol === "https:" && !url.username && !url.password && url.host.length < 260;
  return plain && hostPattern.test(url.host) ? url.host : undefined;
}

/** The URL that stands for the root of the workspace, in a frame with that policy. */
export function baseUrl({ unseen, hosts }: Policy): string {
  return new URL(`${folder}${[unseen ? "unseen" : "shown", ...hosts].join(",")}/`, location.href).href;
}

export function policyOf(url: URL): Policy {
  const [mode, ...hosts] = url.pathname.slice(folder.length).split("/", 1).join("").split(",");
  return { unseen: mode !== "shown", hosts: hosts.filter((host) => httpsHost(host) === host).slice(0, mostHosts) };
}

export function headersFor({ unseen, hosts }: Policy): Record<string, string> {
  const origins = hosts.map((host) => `https://${host}`);
  const sources = ["data:", "blob:", ...origins].join(" ");
  return {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": [
      // Without this directive, Chromium ends the extension's process.
      `sandbox allow-scripts allow-forms${unseen ? "" : " allow-modals allow-pointer-lock"}`,
      "default-src 'none'",
      `script-src 'unsafe-inline' 'unsafe-eval' ${sources}`,
      `style-src 'unsafe-inline' ${sources}`,
      ...["img", "font", "media", "connect"].map((kind) => `${kind}-src ${sources}`),
      "worker-src data: blob:",
      "form-action 'none'",
      "base-uri 'none'",
    ].join("; "),
    // The policy above lets preconnects, WebRTC and navigations through. It does check where a redirect leads.
    "Connection-Allowlist": `(${origins.map((origin) => `"${origin}"`).join(" ")});webrtc=block;redirects=${hosts.length > 0 ? "allow" : "block"}`,
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
  };
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}
