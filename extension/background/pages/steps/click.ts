import type { Target } from "../../../page/target";
import { type Button, clickOn, hoverOver } from "./mouse";
import type { Step, StepKind } from "./step";

interface Click extends Step {
  button?: Button;
  count?: number;
}

function verb({ button = "left", count = 1 }: Click): string {
  const words = `${button === "left" ? "" : `${button}-`}${["", "double-", "triple-"][count - 1] ?? ""}click`;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const click: StepKind<Click> = {
  async inspect({ script, id }, { button }) {
    const target = await script.ask("inspectClick", { id });
    return button === "right" ? { label: target.label, mention: target.mention } : target;
  },

  propose: (target, step) => ({ action: `${verb(step)} ${target.label}` }),

  async perform(stage, step) {
    const { button, count = 1 } = step;
    const doneWith = (clicks: number) => `${verb({ ...step, count: clicks })}ed ${stage.target.mention}`;
    const clicks = await clickOn(stage, doneWith(1), button, count);
    await stage.scene.settle();
    const done = doneWith(clicks);
    if (clicks < count) return { done, fault: `it was out of reach after ${clicks} of the ${count} clicks` };
    return { done, fault: await stage.script.askIfThere("clickFault") };
  },
};

export const check: StepKind<Step & { checked: boolean }, Target & { already: boolean }> = {
  inspect: ({ script, id }, { checked }) => script.ask("inspectToggle", { id, checked }),

  propose: (target, { checked }) => ({ action: `${checked ? "Check" : "Uncheck"} ${target.label}` }),

  async perform(stage, { checked }) {
    const { scene, script, target } = stage;
    if (target.already) return { done: `${target.mention} was ${checked ? "checked" : "unchecked"} already` };
    const done = `Clicked ${target.mention} to ${checked ? "check" : "uncheck"} it`;
    await clickOn(stage, done);
    await scene.settle();
    return { done, fault: await script.askIfThere("toggleFault", { checked }) };
  },
};

export const hover: StepKind<Step> = {
  inspect: ({ script, id }) => script.ask("inspectAny", { id }),

  async perform(stage) {
    await stage.permitted();
    await hoverOver(stage);
    await stage.scene.settle();
    return { done: `Moved the mouse over ${stage.target.mention}` };
  },
};
