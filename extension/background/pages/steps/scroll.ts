import type { Direction } from "../../../page/steps/scroll";
import type { Step, StepKind } from "./step";

export const scroll: StepKind<Step & { to: Direction }> = {
  find: (script) => script.ask("findScroller"),

  inspect: ({ script, id }) => script.ask("inspectAny", { id }),

  async perform({ scene, script, id, target, permitted }, { to }) {
    await permitted();
    const done = `Scrolled ${target.mention} to ${await script.ask("scroll", { id, to })}`;
    scene.done = done;
    // A page hears of a scroll with its next frame, and may then load more.
    await script.askIfThere("nextFrame");
    await scene.settle();
    return { done: `${done}. This is now in view`, shows: (room) => script.askIfThere("inView", { room }) };
  },
};
