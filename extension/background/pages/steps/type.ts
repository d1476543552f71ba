import { switchesAreOn } from "../permission";
import { Declined } from "../script";
import { deliver, missed, type Stage, type Step, type StepKind, type StepResult } from "./step";

interface Type extends Step {
  text: string;
  submit?: boolean;
}

const ENTER = { key: "Enter", code: "Enter", windowsVirtualKeyCode: 13 };
const DELETE = { key: "Delete", code: "Delete", windowsVirtualKeyCode: 46 };

export const type: StepKind<Type> = {
  inspect: (script, id, { text }) => script.ask("inspectField", { id, text }),

  propose: (target, { text, submit }) => ({
    action: `${text ? "Type into" : "Clear"} ${target.label}${submit ? " and press Enter" : ""}`,
    detail: text,
  }),

  async perform(stage, { text, submit }) {
    const { script, id } = stage;
    await script.ask("aim", { id });
    await stage.permitted();
    const empty = await script.ask("armTyping", { id });
    if (text || !empty) await replaceSelection(stage, text);
    await stage.settle();

    let done = `${text ? "Typed into" : "Cleared"} ${stage.target.mention}`;
    const unsent = submit ? ". Enter was not pressed" : "";
    const { verdict, holds, objection } = (await script.askIfThere("readBack", { text })) ?? { verdict: "gone" };
    if (verdict === "gone") return { done, fault: `the field went away before its value could be read back${unsent}` };
    if (verdict === "rejected")
      return { done, fault: `the page did not keep that text: the field holds ${holds}${unsent}` };
    if (verdict === "reformatted") done += `, which shows it as ${holds}`;
    if (objection) return { done, fault: `${objection}${unsent}` };
    return submit ? pressEnter(stage, done) : { done };
  },
};

async function replaceSelection(stage: Stage, text: string): Promise<void> {
  const { session } = stage;
  const reached = await deliver(stage, () =>
    text
      ? session.send("Input.insertText", { text })
      : session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", ...DELETE }),
  );
  if (!reached) throw missed(stage);
  // Inserted text comes with no key, and many search boxes wait for one to be released.
  await session.send("Input.dispatchKeyEvent", { type: "keyUp", ...(text ? { key: "Unidentified" } : DELETE) });
}

async function pressEnter(stage: Stage, typed: string): Promise<StepResult> {
  const { run, script, session } = stage;
  if (!(await switchesAreOn(run, "act"))) {
    return { done: typed, fault: "the user turned a page switch off, so Enter was not pressed" };
  }
  const lostFocus = { done: typed, fault: "the field lost the focus, so Enter was not pressed" };
  try {
    await script.ask("armEnter");
  } catch (error) {
    if (error instanceof Declined) return lostFocus;
    throw error;
  }
  const reached = await deliver(stage, () =>
    session.send("Input.dispatchKeyEvent", { type: "keyDown", text: "\r", ...ENTER }),
  );
  await session.send("Input.dispatchKeyEvent", { type: "keyUp", ...ENTER });
  if (!reached) return lostFocus;
  await stage.settle();
  return { done: `${typed} and pressed Enter`, fault: await script.askIfThere("enterFault") };
}
