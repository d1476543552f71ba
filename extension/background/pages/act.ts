// One step of page_act: leave, then the step itself, then what came of it.
import type { Room } from "../../page/protocol";
import { describeAftermath } from "./aftermath";
import { failure, type Report, type Run } from "./call";
import { withDebugger } from "./debugger";
import { Navigations } from "./navigation";
import { requireLeave, requireSwitches } from "./permission";
import { locate } from "./refs";
import { PageScript } from "./script";
import { settle } from "./settle";
import { click } from "./steps/click";
import type { Step, StepKind } from "./steps/step";
import { type } from "./steps/type";
import { withTab } from "./tabs";

const kinds = new Map<string, StepKind<never>>([
  ["click", click],
  ["type", type],
]);

interface ActArgs {
  tab?: number;
  step: Step;
  room: Room;
}

export async function act(run: Run, { tab: named, step, room }: ActArgs): Promise<Report> {
  const kind = kinds.get(step.do) as StepKind<Step> | undefined;
  if (!kind) throw failure(`This browser has no step named ${JSON.stringify(step.do)}.`);
  await requireSwitches(run, "act");
  const { tab, document, id } = await locate(run, step.ref, named);
  const script = new PageScript(run, tab, document);

  const permitted = async () => {
    const target = await kind.inspect(script, id, step);
    const { action, detail = target.address } = kind.propose(target, step);
    await requireLeave(run, "act", {
      text: `${action} on ${new URL(script.page.url).host}?`,
      ...(detail && { detail }),
      subject: ["act", tab.number, document, script.page.url, target, step],
    });
    return target;
  };

  return withTab(run, tab, async () => {
    const target = await permitted();
    const before = script.page;
    const [front] = await chrome.tabs.query({ active: true, windowId: (await chrome.tabs.get(tab.id)).windowId });
    return withDebugger(run, tab, (session) =>
      Navigations.during(async (navigations) => {
        let loaded = true;
        const rest = async () => {
          loaded = await settle(run, tab, navigations, session);
        };
        try {
          await script.ask("beginChanges");
          const result = await kind.perform({ run, script, session, id, target, permitted, settle: rest }, step);
          return await describeAftermath({ run, script, session, navigations, before, front, loaded, room }, result);
        } finally {
          script.tell("disarm");
        }
      }),
    );
  });
}
