// Runs in a preview's frame, before any of the page. The frame has an opaque origin, and so no
// service worker: the shell asks its host for each file, and gives the page blob URLs for them.

import { decodeText } from "../decode";
import type { Start } from "../protocol";
import { watchConsole } from "./console";
import { load, setBase } from "./files";
import { connect, log, post } from "./host";
import { followLinks } from "./links";
import { followChanges } from "./live";
import { rewriteDocument } from "./markup";
import { importMapElement, importModule } from "./modules";
import { locationAt } from "./navigation";
import { serveRequests } from "./requests";
import { isSealed } from "./seal";
import { disarm } from "./still";
import { provideStorage } from "./storage";
import { reportText } from "./text";
import { serveWorkers } from "./workers";

async function show(start: Start): Promise<void> {
  setBase(start.base);
  const file = await load(new URL(location.href));
  if (!file) throw new Error("The page does not exist.");
  const source = await decodeText(file.content);
  const page = new DOMParser().parseFromString(source, "text/html");
  if (!start.scripts) disarm(page);
  await rewriteDocument(page, { ...file, source });
  // This drops every listener, so those of the shell come after it.
  document.open();
  watchConsole();
  followLinks();
  addEventListener("pagehide", () => post({ type: "left" }));
  addEventListener("scrollend", () => post({ type: "scroll", top: scrollY }));
  addEventListener("load", () => shown(start), { once: true });
  if (start.scripts) run(page, start);
  else showStill(page);
  document.close();
}

function run(page: Document, start: Start): void {
  Object.defineProperty(window, "__preview", { value: { import: importModule, at: locationAt } });
  if (start.unseen) simulateFrames();
  provideStorage(start.stored);
  serveRequests();
  serveWorkers();
  followChanges();
  beQuiet(start.unseen);
  page.head.prepend(importMapElement());
  document.write(
    (page.doctype ? new XMLSerializer().serializeToString(page.doctype) : "") + page.documentElement.outerHTML,
  );
}

/** Moves the nodes over, since parsing them a second time could give others. */
function showStill(page: Document): void {
  document.write(`<!doctype html><meta http-equiv="Content-Security-Policy" content="script-src 'none'"><body>`);
  document.documentElement.replaceWith(page.documentElement);
}

/** A page that loads by itself must not take the keyboard from the composer, or open a dialog over it. */
function beQuiet(unseen: boolean): void {
  const used = () => navigator.userActivation.hasBeenActive;
  const { focus } = HTMLElement.prototype;
  HTMLElement.prototype.focus = function (options) {
    if (unseen || used() || document.hasFocus()) focus.call(this, options);
  };
  for (const [name, dismissed] of Object.entries({ alert: undefined, confirm: false, prompt: null })) {
    const open = Reflect.get(window, name).bind(window);
    Reflect.set(window, name, (...parts: unknown[]) => {
      if (used()) return open(...parts);
      log("warn", `${name}(${JSON.stringify(String(parts[0] ?? ""))}) was dismissed, as nobody had used the page yet.`);
      return dismissed;
    });
  }
}

/** The browser draws no frames of a page that nobody sees, and so would never call its animation code. */
function simulateFrames(): void {
  window.requestAnimationFrame = (draw) => window.setTimeout(() => draw(performance.now()), 16);
  window.cancelAnimationFrame = (id) => clearTimeout(id);
  HTMLImageElement.prototype.decode = async function () {
    while (!this.complete) await new Promise(requestAnimationFrame);
    if (this.naturalWidth === 0) throw new DOMException("The source image cannot be decoded.", "EncodingError");
  };
}

function shown({ scroll, unseen }: Start): void {
  if (scroll) scrollTo({ top: scroll, behavior: "instant" });
  post({ type: "shown" });
  if (unseen) void reportText();
}

async function main(): Promise<void> {
  const start = await connect({ sealed: await isSealed() });
  try {
    await show(start);
  } catch (error) {
    log("error", String(error));
    shown(start);
  }
}

if (parent !== window) void main();
