// page_handover: the user signs in or solves a CAPTCHA, and the page is read again.
import type { Room } from "../../page/protocol";
import type { Report, Run } from "./call";
import { detach } from "./debugger";
import { requireAnswer, requireSwitches } from "./permission";
import { readingReport } from "./read";
import { PageScript } from "./script";
import { Blocked, isBlocked, siteOf } from "./sites";
import { chooseTab, stateOf } from "./tabs";
import { inTurn } from "./turns";

export async function handOver(
  run: Run,
  { tab: named, reason, room }: { tab?: number; reason: string; room: Room },
): Promise<Report> {
  const settings = await requireSwitches(run, "read");
  const tab = await chooseTab(run, named);
  return inTurn(run, tab, async () => {
    const { url = "" } = await stateOf(tab);
    if (isBlocked(settings, url)) throw new Blocked();
    const text = `Bobbin needs you to take over on ${siteOf(url)}.`;
    await requireAnswer(
      run,
      { kind: "handover", text, detail: reason, tab: tab.number },
      ["handover", tab.number],
      async () => detach(tab.id),
    );
    return readingReport(new PageScript(run, tab), ["The user says that they are done. Check the page."], {
      view: "outline",
      room,
    });
  });
}
