import { noteKey } from "../known";
import { isChord, type Key, keyDown, keyUp, parseKey } from "./keys";
import { deliver, missed, type Stage, type Step, type StepKind } from "./step";

/** Presses a key that the page's guard is armed for, and tells whether the element got it. */
export async function strike(stage: Stage, done: string, key: Key): Promise<boolean> {
  const reached = await deliver(stage, done, () => keyDown(stage.scene.session, key));
  await keyUp(stage.scene.session, key);
  return reached;
}

export const press: StepKind<Step & { key: string }> = {
  find: (script) => script.ask("findFocused"),

  inspect({ script, id }, step) {
    const key = parseKey(step.key);
    return script.ask("inspectPress", { id, key: key.key, chord: isChord(key) });
  },

  propose: (target, { key }) => ({ action: `Press ${key} in ${target.label}` }),

  async perform(stage, { key }) {
    const { scene, script, id, target } = stage;
    const pressed = `Pressed ${key} in ${target.mention}`;
    await stage.permitted();
    await noteKey(scene.run, parseKey(key).text ?? "");
    await script.ask("armPress", { id });
    if (!(await strike(stage, pressed, parseKey(key)))) throw missed(stage);
    await scene.settle();
    const focus = await script.askIfThere("describeFocus");
    const done = focus && focus !== target.mention ? `${pressed}, which moved the focus to ${focus}` : pressed;
    return { done, fault: await script.askIfThere("formComplaint") };
  },
};
