// One step of page_act: leave, then the step itself, then what came of it.
import type { Room } from "../../page/protocol";
import type { Target } from "../../page/target";
import { failure, type Report, type Run } from "./call";
import { descend, requireReach, type Spot } from "./frames";
import { isPagesOwn, noteWritten } from "./known";
import { mark, unmark } from "./marks";
import { requireLeave, requireSwitches } from "./permission";
import { locate, type Place } from "./refs";
import { Scene } from "./scene";
import { pointInPage } from "./screenshot";
import { PageScript } from "./script";
import { addressesIn, originOf, siteOf } from "./sites";
import { check, click, hover } from "./steps/click";
import { answerDialog } from "./steps/dialog";
import { download, downloadAddress } from "./steps/download";
import { drag } from "./steps/drag";
import { press } from "./steps/press";
import { scroll } from "./steps/scroll";
import { select } from "./steps/select";
import type { Step, StepKind } from "./steps/step";
import { type } from "./steps/type";
import { upload } from "./steps/upload";
import { wait } from "./steps/wait";
import { chooseTab, updateThreadTab } from "./tabs";
import { inTurn, withTab } from "./turns";

type Kind = StepKind<Step, Target>;
const onElements = new Map(
  Object.entries({ click, hover, check, type, select, press, scroll, drag, upload, download }),
);
/** These name no element. */
const onTabs = new Map(Object.entries({ dialog: answerDialog, wait, download: downloadAddress }));

interface ActArgs {
  tab?: number;
  step: Step;
  room: Room;
}

export async function act(run: Run, { tab: named, step, room }: ActArgs): Promise<Report> {
  await requireSwitches(run, "act");
  const place = step.ref ? await locate(run, step.ref, named) : undefined;
  const tab = place?.tab ?? (await chooseTab(run, named));
  // A later step with no ref means the same tab.
  await updateThreadTab(run, tab.number);
  const top = new PageScript(run, tab);
  const onTab = place ? undefined : onTabs.get(step.do);
  if (onTab) return (step.do === "dialog" ? inTurn : withTab)(run, tab, () => onTab(top, step as never, room));
  const kind = onElements.get(step.do) as Kind | undefined;
  if (!kind) throw failure(`This browser has no step named ${JSON.stringify(step.do)}.`);

  return withTab(run, tab, async () => {
    const spot = await findSpot(top, kind, step, place);
    await requireReach(spot.script);
    const { target, written } = await permit(kind, step, spot);
    await noteWritten(run, written);
    if (run.call.approval) await unmark(run.call.thread);
    if (spot.script.frame !== 0) await top.ask("httpStatus");
    const documents = { script: spot.script, top: spot.script.frame === 0 ? spot.script : top };
    return Scene.play(documents, room, async (scene) => {
      const staged = { ...spot, script: scene.script };
      const permitted = async () => {
        await requireSwitches(scene.run, "act");
        await permit(kind, step, staged);
      };
      await scene.begin(spot.id);
      return kind.perform({ ...staged, scene, target, permitted }, step);
    });
  });
}

async function findSpot(top: PageScript, kind: Kind, { x, y }: Step, place: Place | undefined): Promise<Spot> {
  if (place) return { script: new PageScript(top.run, top.tab, place.frame, place.document), id: place.id };
  if (x !== undefined && y !== undefined) {
    const start = await pointInPage(top, { x, y });
    return descend(top, (script, point = start) => script.ask("findAtPoint", point), start);
  }
  if (!kind.find) throw failure("This step needs a ref.");
  return descend(top, kind.find);
}

/** Checks that the step suits the element, and ends the call with a question if it needs one. */
async function permit(kind: Kind, step: Step, spot: Spot): Promise<{ target: Target; written: string }> {
  const { script } = spot;
  const { run, tab } = script;
  const target = await kind.inspect(spot, step);
  const proposed = kind.propose?.(target, step);
  if (!proposed) return { target, written: "" };
  const { action, written = "", detail = written } = proposed;
  const { risk, form, address, row } = target;
  const { origin } = script;
  const reaches = [origin, ...addressesIn(written), ...(form ? [originOf(form.action)] : [])];
  if (address && !(await isPagesOwn(run, address))) reaches.push(originOf(address));
  await requireLeave(run, "act", {
    text: `${action} on ${siteOf(origin)}?`,
    detail: [detail, row && `Beside: ${row}`, form?.fields, address].filter(Boolean).join("\n") || undefined,
    tab: tab.number,
    subject: ["act", tab.number, script.document, script.page.url, target, step],
    origin,
    reaches: reaches.filter((each) => each === origin || each !== "null"),
    risk,
    onAsk: () => mark(spot),
  });
  return { target, written };
}
