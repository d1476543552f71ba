import { PageScript } from "./script";
import type { Session } from "./session";

/**
 * On a busy machine, Chromium can lose a cross-site frame of a tab in the background, and from then on gives the
 * frame's mouse events to the page around it. Neither waiting nor drawing again ends that, but a change of size does.
 */
export async function resizeBriefly(session: Session, { run, tab }: PageScript): Promise<void> {
  const { width = 0, height = 0 } = await run.step(() => chrome.tabs.get(tab.id));
  const taller = { width, height: height + 1, deviceScaleFactor: 0, mobile: false };
  try {
    await session.send("Emulation.setDeviceMetricsOverride", taller);
    await new PageScript(run, tab).ask("nextFrame");
  } finally {
    session.command("Emulation.clearDeviceMetricsOverride").catch(() => {});
  }
}
