import type { Protocol } from "devtools-protocol";
import { limits } from "../../../../wasm/embed/api.gen";
import type { Target } from "../../../page/target";
import { clip } from "../../../page/text";
import { failure, type Report } from "../call";
import { requireLeaveToOpen } from "../open";
import type { Scene } from "../scene";
import { PageScript } from "../script";
import type { Session } from "../session";
import { Blocked, isBlocked, siteOf } from "../sites";
import { isWeb, stateOf } from "../tabs";
import { type Arrival, collect, fetchFile, fileOf, NoFile, SIGN_IN, tooLarge } from "./fetch-file";
import { clickOn } from "./mouse";
import type { Stage, Step, StepKind } from "./step";

const START_MS = 12_000;
/** How long a click that has led to no request at all is waited for. */
const SILENT_MS = 3000;

interface Download extends Step {
  url?: string;
  path?: string;
}

export async function downloadAddress({ run, tab }: PageScript, { url = "", path }: Download): Promise<Report> {
  const address = URL.parse(url, (await stateOf(tab)).url)?.href;
  if (!address || !isWeb(address)) throw failure("That is not a valid http or https URL.");
  await requireLeaveToOpen(run, "act", address, `Download a file from ${siteOf(address)}?`);
  try {
    return {
      outcome: "ok",
      text: `Downloaded ${clip(address, 200)}.`,
      file: fileOf(await fetchFile(run, address), path),
    };
  } catch (error) {
    throw error instanceof NoFile ? failure(`Nothing was saved: ${error.message}.`) : error;
  }
}

export const download: StepKind<Download, Target & { opensTab: boolean }> = {
  inspect: ({ script, id }) => script.ask("inspectDownload", { id }),

  propose: (target) => ({ action: `Download through ${target.label}` }),

  async perform(stage, { path }) {
    const { scene, target } = stage;
    scene.remains = "nothing was saved";
    const direct = target.opensTab && target.address;
    try {
      if (direct) await stage.permitted();
      const arrival = await (direct ? fetchFile(scene.run, direct) : byClick(stage));
      return { done: `Downloaded the file of ${target.mention}`, file: fileOf(arrival, path) };
    } catch (error) {
      if (!(error instanceof NoFile)) throw error;
      return {
        done: `${direct ? "Followed" : "Clicked"} ${target.mention}`,
        fault: `nothing was saved: ${error.message}`,
      };
    }
  },
};

/** Clicks, and takes the file by whichever way the page sends it. */
async function byClick(stage: Stage): Promise<Arrival> {
  const { scene, script, target } = stage;
  const { run, session } = scene;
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
    const [opened] = load.opened.splice(0, 1);
    if (opened) {
      await scene.restoreFront();
      return fromNewTab(scene, opened);
    }
    const caught = load.started ? undefined : await script.askIfThere("caughtDownload");
    if (!caught) return load.committed || load.error ? "page" : undefined;
    if ("tooLarge" in caught) throw tooLarge(limits.pageFileBytes);
    if ("url" in caught) return fetchFile(run, caught.url, caught.name);
    const headers = new Headers({ "content-type": caught.type });
    return { url: "", status: 200, headers, name: caught.name, content: Uint8Array.fromBase64(caught.data) };
  };
  try {
    await run.step(() =>
      session.everywhere("Fetch.enable", { patterns: [{ resourceType: "Document", requestStage: "Response" }] }),
    );
    await script.ask("catchDownload", { mostBytes: limits.pageFileBytes });
    await clickOn(stage, `Clicked ${target.mention}`);
    const result =
      (await run.poll(SILENT_MS, look)) ?? (session.requested ? await run.poll(START_MS, look) : undefined);
    if (typeof result === "object") return result;
    await scene.settle();
    throw new NoFile(
      result && (await asksToSignIn(scene))
        ? SIGN_IN
        : result
          ? "a page loaded in the file's place"
          : "no download began",
    );
  } finally {
    session.everywhere("Fetch.disable").catch(() => {});
  }
}

/** The tab stays open unless it led to a file. */
async function fromNewTab({ run, navigations }: Scene, opened: { id: number; url: string }): Promise<Arrival> {
  // A page may open a blank tab first, and give it an address once the file is ready.
  const url = await run.poll(START_MS, () => [opened.url, navigations.of(opened.id).url].find(isWeb));
  if (!url) throw new NoFile("it opened a tab that led to no file");
  const arrival = await fetchFile(run, url);
  if (arrival.status === 200 && !arrival.headers.get("content-type")?.includes("html"))
    await chrome.tabs.remove(opened.id).catch(() => {});
  return arrival;
}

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
    const content = await collect(partsOf(session, stream, from), stated, limits.pageFileBytes);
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
