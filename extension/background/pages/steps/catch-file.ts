// Takes a file by whichever way a page sends it, so that the browser saves no copy.
import type { Protocol } from "devtools-protocol";
import { limits } from "../../../../wasm/embed/api.gen";
import type { Caught } from "../../../page/steps/files";
import type { Run } from "../call";
import type { Scene } from "../scene";
import { PageScript } from "../script";
import type { Session } from "../session";
import { Blocked, isBlocked } from "../sites";
import { isWeb } from "../tabs";
import { type Arrival, collect, fetchFile, NoFile, SIGN_IN, tooLarge } from "./fetch-file";
import { holdingNewTabs } from "./new-tabs";

const START_MS = 12_000;
/** How long input that has led to no request at all is waited for. */
const SILENT_MS = 3000;
const HELD_MS = 1000;
const mostBytes = limits.pageFileBytes;

/**
 * Runs `start`, and gives the file that comes of it. `ready` resolves once the page is watched,
 * which at a dialog is only after the answer.
 */
export function catchFile(scene: Scene, start: (ready: Promise<unknown>) => Promise<unknown>): Promise<Arrival> {
  const { script, navigations } = scene;
  return holdingNewTabs({ tabId: script.tab.id, origin: script.origin, navigations }, () => awaitFile(scene, start));
}

async function awaitFile(scene: Scene, start: (ready: Promise<unknown>) => Promise<unknown>): Promise<Arrival> {
  const { run, session, script } = scene;
  const load = scene.navigations.of(script.tab.id);
  let intercepted: Promise<Arrival> | undefined;
  session.onEvent = (event) => {
    if (event.method !== "Fetch.requestPaused") return false;
    if (intercepted || !isFile(event.params)) {
      session.command("Fetch.continueRequest", { requestId: event.params.requestId }, event.from).catch(() => {});
    } else {
      intercepted = takeBody(scene, event.params, event.from);
      // It is awaited only at the next look.
      intercepted.catch(() => {});
    }
    return true;
  };
  const look = async (): Promise<Arrival | "page" | undefined> => {
    if (intercepted) return intercepted;
    const [opened] = load.opened;
    if (opened) return fromNewTab(scene, opened);
    const caught = load.started ? undefined : await script.askIfThere("caughtDownload");
    if (caught) return arrivalOf(run, caught);
    return load.committed || load.error ? "page" : undefined;
  };
  try {
    const patterns: Protocol.Fetch.RequestPattern[] = [{ resourceType: "Document", requestStage: "Response" }];
    const ready = Promise.all([
      run.step(() => session.everywhere("Fetch.enable", { patterns })),
      script.askIfThere("catchDownload", { mostBytes, resumes: session.dialog !== undefined }),
    ]);
    // If start fails, nothing waits for it.
    ready.catch(() => {});
    await start(ready);
    const result =
      (await run.poll(SILENT_MS, look)) ?? (session.requested ? await run.poll(START_MS, look) : undefined);
    if (typeof result === "object") return result;
    await scene.settle();
    if (!result) throw new NoFile("no download began");
    throw new NoFile((await asksToSignIn(scene)) ? SIGN_IN : "a page loaded in the file's place");
  } finally {
    session.everywhere("Fetch.disable").catch(() => {});
  }
}

async function arrivalOf(run: Run, caught: Caught): Promise<Arrival> {
  if ("tooLarge" in caught) throw tooLarge(mostBytes);
  if ("url" in caught) return fetchFile(run, caught.url, caught.name);
  const headers = new Headers({ "content-type": caught.type });
  return { url: "", status: 200, headers, name: caught.name, content: Uint8Array.fromBase64(caught.data) };
}

/** The tab stays open unless it led to a file. */
async function fromNewTab(scene: Scene, opened: { id: number; url: string }): Promise<Arrival> {
  const { run, navigations, script } = scene;
  await scene.restoreFront();
  const load = navigations.of(opened.id);
  // A page may open a blank tab first, and give it an address once the file is ready.
  const url = await run.poll(START_MS, () => [opened.url, load.url].find((each) => isWeb(each) || isBlob(each)));
  if (!url) throw new NoFile("it opened a tab that led to no file");
  if (isBlocked(run.progress.settings, url)) throw new Blocked();
  const arrival = await (isBlob(url)
    ? arrivalOf(run, await script.ask("readBlob", { url, mostBytes }))
    : fetchFile(run, url));
  if (arrival.status === 200 && !arrival.headers.get("content-type")?.includes("html")) {
    navigations.of(script.tab.id).opened.shift();
    await chrome.tabs.remove(opened.id).catch(() => {});
  } else {
    // Only a tab that is known to have been held back is loaded again.
    await run.poll(HELD_MS, () => load.error ?? load.committed);
  }
  return arrival;
}

const isBlob = (url: string | undefined) => url?.startsWith("blob:") ?? false;

function headersOf({ responseHeaders = [] }: Protocol.Fetch.RequestPausedEvent): Headers {
  const wanted = responseHeaders.filter(({ name }) => /^content-(type|length|disposition)$/i.test(name));
  return new Headers(wanted.map(({ name, value }) => [name, value.replace(/[^\0-\xff]/gu, encodeURIComponent)]));
}

function isFile(paused: Protocol.Fetch.RequestPausedEvent): boolean {
  const headers = headersOf(paused);
  const isPage = /html/.test(headers.get("content-type") ?? "html");
  return (
    paused.responseStatusCode === 200 && (!isPage || /^attachment/i.test(headers.get("content-disposition") ?? ""))
  );
}

async function takeBody(
  { run, session }: Scene,
  paused: Protocol.Fetch.RequestPausedEvent,
  from: string | undefined,
): Promise<Arrival> {
  const { requestId, request } = paused;
  const headers = headersOf(paused);
  try {
    if (isBlocked(run.progress.settings, request.url)) throw new Blocked();
    const { stream } = await session.send("Fetch.takeResponseBodyAsStream", { requestId }, from);
    const stated = Number(headers.get("content-length"));
    const content = await collect(partsOf(session, stream, from), stated, mostBytes);
    if (content.length < stated) throw new NoFile("the server broke off");
    return { url: request.url, status: 200, headers, content };
  } finally {
    // The tab stays on its page, and the browser saves no copy.
    await session.command("Fetch.failRequest", { requestId, errorReason: "Aborted" }, from).catch(() => {});
  }
}

async function* partsOf(session: Session, handle: string, from: string | undefined) {
  for (let ended = false; !ended; ) {
    const { data, base64Encoded, eof } = await session.send("IO.read", { handle, size: 1 << 20 }, from);
    ended = eof;
    yield base64Encoded ? Uint8Array.fromBase64(data) : new TextEncoder().encode(data);
  }
}

async function asksToSignIn({ run, top }: Scene): Promise<boolean> {
  return new PageScript(run, top.tab).ask("hasPasswordField").catch(() => false);
}
