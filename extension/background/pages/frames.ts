// Goes between a document and the frames inside it.
import type { Found, Point } from "../../page/protocol";
import { failure, Halt } from "./call";
import { DocumentGone, PageScript } from "./script";
import { FRAMES_SINCE, reachesFrames } from "./session";
import { originOf } from "./sites";

const MOST_FRAMES = 40;
/** One advert that does not answer must not hold up the page. */
const FRAME_MS = 2500;
export const DEEPEST_FRAME = 6;

/** Runs work on a frame, and gives undefined if that is slow, blocked or gone. */
export async function inFrame<T>(
  of: PageScript,
  frame: number,
  work: (script: PageScript) => Promise<T>,
  milliseconds = FRAME_MS,
): Promise<T | undefined> {
  const run = of.run.part();
  const timer = setTimeout(() => run.end(new DocumentGone(of.tab)), milliseconds);
  try {
    return await work(new PageScript(run, of.tab, frame));
  } catch (error) {
    // If the whole call was ended, this throws its reason.
    await of.run.step(async () => {});
    if (error instanceof Halt) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export async function framesOf({ run, tab }: PageScript): Promise<chrome.webNavigation.GetAllFrameResultDetails[]> {
  const frames = (await run.step(() => chrome.webNavigation.getAllFrames({ tabId: tab.id }))) ?? [];
  return frames.filter(({ documentLifecycle }) => documentLifecycle === "active");
}

/** The ids of the frames directly in a document, by the names of their own documents. */
export async function childrenOf(parent: PageScript): Promise<Map<string, number>> {
  const frames = (await framesOf(parent)).filter(({ parentFrameId }) => parentFrameId === parent.frame);
  const greeted = frames.slice(0, MOST_FRAMES).map(async ({ frameId }) => {
    const name = await inFrame(parent, frameId, (child) => child.ask("greetParent"));
    return name ? [[name, frameId] as const] : [];
  });
  return new Map((await Promise.all(greeted)).flat());
}

/** An element, and the point on it if the step named one. */
export interface Spot {
  script: PageScript;
  id: number;
  point?: Point | undefined;
}

/** Repeats a search in each frame that it leads to. */
export async function descend(
  top: PageScript,
  search: (script: PageScript, point?: Point) => Promise<Found>,
  start?: Point,
): Promise<Spot> {
  let [script, point] = [top, start];
  for (let depth = 0; depth <= DEEPEST_FRAME; depth++) {
    const found = await search(script, point);
    if ("id" in found) return { script: script.pinned(), id: found.id, point: found.point };
    const children = await childrenOf(script);
    const name = await script.ask("enteredDocument", { among: [...children.keys()] });
    const frame = children.get(name ?? "");
    if (frame === undefined) break;
    [script, point] = [new PageScript(top.run, top.tab, frame, name), found.point];
  }
  throw failure("That is in a frame that cannot be reached.");
}

/** The documents around a frame's, from its parent to the tab's own. */
async function ancestorsOf(script: PageScript): Promise<PageScript[]> {
  if (script.frame === 0) return [];
  const { run, tab, frame } = script;
  const shown = await run.step(() => chrome.webNavigation.getFrame({ tabId: tab.id, frameId: frame }));
  if (!shown) throw new DocumentGone(tab);
  const parent = new PageScript(run, tab, shown.parentFrameId);
  return [parent, ...(await ancestorsOf(parent))];
}

/** Where the debugger cannot follow, a step's requests, downloads and file choosers would go unseen. */
export async function requireReach(script: PageScript): Promise<void> {
  if (reachesFrames || script.frame === 0) return;
  const way = [script, ...(await ancestorsOf(script))].map(({ frame }) => frame);
  const frames = (await framesOf(script)).filter(({ frameId }) => way.includes(frameId));
  // A frame with no address of its own belongs to the document that made it.
  const origins = frames.filter(({ url }) => !url.startsWith("about:")).map(({ url }) => originOf(url));
  if (frames.length === way.length && new Set(origins).size === 1) return;
  throw failure(
    `Nothing was done: acting in a frame from another origin needs Chromium ${FRAMES_SINCE} or later. Open the frame's address with page_open, or ask the user to do this step or to update the browser.`,
  );
}

/** A point in each document from a frame's to the tab's. It fails if the mouse would not get there. */
export async function outward(script: PageScript, point: Point): Promise<{ script: PageScript; point: Point }[]> {
  let inner = { script, point };
  const way = [inner];
  for (const parent of await ancestorsOf(script)) {
    const child = inner.script.answeredBy;
    inner = { script: parent, point: await parent.ask("throughFrame", { child, point: inner.point }) };
    way.push(inner);
  }
  return way;
}
