import { deliver, missed, type Step, type StepKind } from "./step";

interface Click extends Step {
  button?: "left" | "right" | "middle";
  count?: number;
}

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

function verb({ button = "left", count = 1 }: Click): string {
  const words = `${button === "left" ? "" : `${button}-`}${["", "double-", "triple-"][count - 1] ?? ""}click`;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const click: StepKind<Click> = {
  inspect: (script, id) => script.ask("inspectClick", { id }),

  propose: (target, step) => ({ action: `${verb(step)} ${target.label}` }),

  async perform(stage, step) {
    const { script, session, id } = stage;
    const { button = "left", count = 1 } = step;
    await session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...(await script.ask("aim", { id })) });
    // Hovering may move the element, or bring up something over it.
    const point = await script.ask("aim", { id });
    const mouse = (type: "mousePressed" | "mouseReleased", clickCount: number) => {
      const buttons = type === "mousePressed" ? BUTTON_BITS[button] : 0;
      return session.send("Input.dispatchMouseEvent", { type, ...point, button, buttons, clickCount });
    };

    await stage.permitted();
    await script.ask("armClick", { id, point, plain: button === "left" && count === 1 });
    const reached = await deliver(stage, () => mouse("mousePressed", 1));
    await mouse("mouseReleased", 1);
    if (!reached) throw missed(stage);
    let clicks = 1;
    while (clicks < count && (await script.askIfThere("isStillUnderMouse"))) {
      clicks++;
      await mouse("mousePressed", clicks);
      await mouse("mouseReleased", clicks);
    }

    await stage.settle();
    const done = `${verb({ ...step, count: clicks })}ed ${stage.target.mention}`;
    if (clicks < count) return { done, fault: `it was out of reach after ${clicks} of the ${count} clicks` };
    return { done, fault: await script.askIfThere("clickFault") };
  },
};
