import { quote } from "../../../page/text";
import { outward } from "../frames";
import { switchesAreOn } from "../permission";
import type { StepResult } from "../scene";
import { Declined } from "../script";
import { parseKey, selectAll } from "./keys";
import { strike } from "./press";
import { byScript, deliver, missed, type Stage, type Step, type StepKind } from "./step";

interface Type extends Step {
  text?: string;
  /** The name of a saved password. */
  secret?: string;
  submit?: boolean;
}

const MOST_LINES_TYPED = 20;

const what = ({ text, secret }: Type, typed: string, cleared: string) =>
  secret ? `${typed} the saved password ${quote(secret)} into` : text ? `${typed} into` : cleared;

export const type: StepKind<Type> = {
  inspect: ({ script, id }, { text = "", secret, submit }) => script.ask("inspectField", { id, text, secret, submit }),

  propose: (target, step) => ({
    action: `${what(step, "Type", "Clear")} ${target.label}${step.submit ? " and press Enter" : ""}`,
    written: step.text ?? "",
  }),

  async perform(stage, step) {
    const { scene, script, target } = stage;
    const { text = "", secret, submit } = step;
    let done = `${what(step, "Typed", "Cleared")} ${target.mention}`;
    scene.remains = `the value was not read back${submit ? " and Enter was not pressed" : ""}`;
    await enterText(stage, done, text, secret);
    await scene.settle();

    const unsent = submit ? ". Enter was not pressed" : "";
    const { verdict, holds, objection } = (await script.askIfThere("readBack", { text, secret })) ?? {
      verdict: "gone",
    };
    if (verdict === "gone") return { done, fault: `the field went away before its value could be read back${unsent}` };
    if (verdict === "rejected")
      return { done, fault: `the page did not keep that text: the field holds ${holds}${unsent}` };
    if (verdict === "reformatted") done += `, which shows it as ${holds}`;
    if (objection) return { done, fault: `${objection}${unsent}` };
    return submit ? pressEnter(stage, done) : { done };
  },
};

/** Replaces the field's value. */
export async function enterText(stage: Stage, done: string, text: string, secret?: string): Promise<void> {
  const { scene, script, id } = stage;
  await outward(script, await script.ask("aim", { id }));
  await stage.permitted();
  const [before, sent] = [scene.done, scene.run.progress.inputSent];
  const way = await byScript(stage, done, () => script.ask("armTyping", { id, text, secret }));
  if (way === "done") return;
  [scene.done, scene.run.progress.inputSent] = [before, sent];
  if (Array.isArray(way)) return stepToValue(stage, done, way);
  if (way === "insert" && !text) return;
  if (way === "select") {
    if (!(await strike(stage, `Selected the text of ${stage.target.mention}`, selectAll()))) throw missed(stage);
    await script.ask("nextFrame");
    await script.ask("armAgain");
  }
  if (!text) {
    if (!(await strike(stage, done, parseKey("Delete")))) throw missed(stage);
    return;
  }
  // The browser lays an editor out again for each line that is typed, so hundreds would take half a minute.
  if (
    text.split("\n").length > MOST_LINES_TYPED &&
    (await byScript(stage, done, () => script.ask("pasteText", { text })))
  )
    return;
  if (!(await deliver(stage, done, () => scene.session.send("Input.insertText", { text })))) throw missed(stage);
  // Inserted text comes with no key, and many search boxes wait for one to be released.
  await scene.session.send("Input.dispatchKeyEvent", { type: "keyUp", key: "Unidentified" });
}

async function stepToValue(stage: Stage, done: string, keys: string[]): Promise<void> {
  for (const [index, key] of keys.entries()) {
    if (index > 0) await stage.script.ask("armAgain");
    if (!(await strike(stage, done, parseKey(key)))) throw missed(stage);
  }
  await stage.script.askIfThere("finishStepping");
}

async function pressEnter(stage: Stage, typed: string): Promise<StepResult> {
  const { scene, script } = stage;
  if (!(await switchesAreOn(scene.run, "act"))) {
    return { done: typed, fault: "the user turned a page switch off, so Enter was not pressed" };
  }
  const lostFocus = { done: typed, fault: "the field lost the focus, so Enter was not pressed" };
  try {
    await script.ask("armEnter");
  } catch (error) {
    if (error instanceof Declined) return lostFocus;
    throw error;
  }
  const done = `${typed} and pressed Enter`;
  scene.remains = undefined;
  if (!(await strike(stage, done, parseKey("Enter")))) return lostFocus;
  await scene.settle();
  return { done, fault: await script.askIfThere("enterFault") };
}
