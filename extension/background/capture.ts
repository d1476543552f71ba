// A picture of the tab that the user is looking at, taken because they asked for one.
import { Run } from "./pages/call";
import { releaseThread, withDebugger } from "./pages/debugger";
import { tabNumbered } from "./pages/tabs";
import { withTab } from "./pages/turns";
import { currentTab } from "./share";

const CAPTURE_MS = 10_000;

export type Capture = { url: string; png: string } | { error: string };

export async function captureTab(windowId: number | undefined): Promise<Capture> {
  const front = await currentTab(windowId);
  if (!front) return { error: "No web page is in front, or its site is blocked. Go to the page, then try again." };
  const run = Run.forUser(CAPTURE_MS);
  const timer = setTimeout(() => run.end(new Error("The page did not draw itself in time.")), CAPTURE_MS);
  try {
    const tab = await tabNumbered(front.id);
    const { data } = await withTab(run, tab, () =>
      withDebugger(run, tab, (session) => session.send("Page.captureScreenshot", { format: "png" })),
    );
    return { url: front.url ?? "", png: data };
  } catch (error) {
    console.warn(error);
    return { error: "The tab could not be captured. Bring it to the front, close any dialog in it, and try again." };
  } finally {
    clearTimeout(timer);
    releaseThread("");
  }
}
