import type { Point } from "../../../page/protocol";
import { failure } from "../call";
import { outward } from "../frames";
import { resizeBriefly } from "../resize";
import type { PageScript } from "../script";
import { deliver, missed, type Stage } from "./step";

export type Button = "left" | "right" | "middle";

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const AIMS = 11;
/** Fewer misses than this are usual after a scroll. */
const MISSES_BEFORE_RESIZE = 3;

export interface Aim {
  /** In the element's own document. */
  point: Point;
  /** In the tab. */
  outer: Point;
  /** The documents on the way out, each with the point as it sees it. */
  around: { script: PageScript; point: Point }[];
}

/** Brings the mouse onto the element. Hovering may move that, or bring up something over it, so the aim is checked. */
export async function hoverOver({ scene, script, id, point: given, target }: Stage): Promise<Aim> {
  for (let aims = 1; aims <= AIMS; aims++) {
    const point = await script.ask("aim", { id, point: given });
    const way = await outward(script, point);
    const outer = way.at(-1)?.point ?? point;
    await scene.session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...outer });
    if (await script.ask("isAimTrue", { id, point })) return { point, outer, around: way.slice(1) };
    if (aims % MISSES_BEFORE_RESIZE === 0 && way.length > 1) await resizeBriefly(scene.session, script);
    await script.ask("nextFrame");
  }
  throw failure(`${target.mention} does not stay under the mouse. Try again once the page is still.`);
}

export function mouseButton(
  { scene, modifiers }: Stage,
  type: "mousePressed" | "mouseReleased",
  at: Point,
  button: Button,
  clickCount = 1,
) {
  const buttons = type === "mousePressed" ? BUTTON_BITS[button] : 0;
  return scene.session.send("Input.dispatchMouseEvent", { type, ...at, button, buttons, clickCount, modifiers });
}

/** Clicks the element `count` times, and returns how many clicks it got. It does not wait for the page. */
export async function clickOn(stage: Stage, done: string, button: Button = "left", count = 1): Promise<number> {
  const { script, id } = stage;
  const { point, outer, around } = await hoverOver(stage);
  await stage.permitted();
  await script.ask("armClick", { id, point, plain: button === "left" && count === 1 });
  try {
    for (const each of around) await each.script.ask("armShield", { point: each.point });
    const reached = await deliver(stage, done, () => mouseButton(stage, "mousePressed", outer, button));
    await mouseButton(stage, "mouseReleased", outer, button);
    if (!reached) throw missed(stage);
    let clicks = 1;
    while (clicks < count && (await script.askIfThere("isStillUnderMouse"))) {
      clicks++;
      await mouseButton(stage, "mousePressed", outer, button, clicks);
      await mouseButton(stage, "mouseReleased", outer, button, clicks);
    }
    return clicks;
  } finally {
    for (const each of around) each.script.tell("release");
  }
}
