import { objectionTo } from "../../../page/accept";
import type { FileData } from "../../../page/protocol";
import type { Target } from "../../../page/target";
import { quote } from "../../../page/text";
import type { StepResult } from "../scene";
import type { Session } from "../session";
import { clickOn } from "./mouse";
import { byScript, type Stage, type Step, type StepKind } from "./step";

const CHOOSER_MS = 1500;

interface Upload extends Step {
  files: (FileData & { size: number })[];
}

const described = ({ files }: Upload) => files.map(({ name, type }) => ({ name, type }));

export const upload: StepKind<Upload, Target & { input: boolean }> = {
  inspect: ({ script, id }, step) => script.ask("inspectUpload", { id, files: described(step) }),

  propose: (target, { files }) => ({
    action: `Upload ${files.length === 1 ? "a file" : `${files.length} files`} through ${target.label}`,
    detail: files.map(({ name, size }) => `${name} (${size.toLocaleString("en")} bytes)`).join("\n"),
  }),

  async perform(stage, step) {
    const { scene, script, id, target } = stage;
    const { files } = step;
    const done = `Gave ${files.map(({ name }) => quote(name)).join(", ")} to ${target.mention}`;
    if (!target.input) return throughChooser(stage, done, files);
    await stage.permitted();
    await byScript(stage, done, () => script.ask("giveFiles", { id, files }));
    await scene.settle();
    return { done, ifUnanswered: "the page did not keep it" };
  },
};

async function throughChooser(stage: Stage, done: string, files: FileData[]): Promise<StepResult> {
  const { scene, script, id, target } = stage;
  const clicked = `Clicked ${target.mention}`;
  let chooser: { node: number | undefined; from: string | undefined } | undefined;
  scene.session.onEvent = (event) => {
    if (event.method === "Page.fileChooserOpened") chooser = { node: event.params.backendNodeId, from: event.from };
    return event.method === "Page.fileChooserOpened";
  };
  scene.remains = "no file was given";
  await clickOn(stage, clicked);
  const opened = await scene.run.poll(CHOOSER_MS, () => chooser);
  if (opened) {
    const objection = opened.node
      ? await fill(scene.session, opened.node, opened.from, files, script.origin)
      : "is of a kind that only the user can fill";
    if (objection) return { done: clicked, fault: `the chooser that it opened ${objection}` };
    [scene.done, scene.remains] = [done, undefined];
    await scene.settle();
    return { done };
  }
  if (!(await script.askIfThere("dropFiles", { id, files }))) {
    return { done: clicked, fault: "it opened no file chooser and takes no dropped file" };
  }
  await scene.settle();
  return { done, ifUnanswered: "nothing shows that the page took the drop" };
}

/** The chooser's input is often not in the document, so only the debugger can name it. */
async function fill(
  session: Session,
  backendNodeId: number,
  from: string | undefined,
  files: FileData[],
  origin: string,
): Promise<string> {
  const { objectId } = (await session.send("DOM.resolveNode", { backendNodeId }, from)).object;
  const call = async <Value>(run: (this: HTMLInputElement, files: FileData[]) => Value, value: FileData[]) => {
    const params = { objectId, functionDeclaration: String(run), arguments: [{ value }], returnByValue: true };
    return (await session.send("Runtime.callFunctionOn", params, from)).result.value as Value | undefined;
  };
  const input = await call(function () {
    return { multiple: this.multiple, accept: this.accept, origin: location.origin };
  }, []);
  if (input?.origin !== origin && input?.origin !== "null") return "belongs to another site";
  const objection = objectionTo(files, input.multiple, input.accept);
  if (objection) return objection;
  const given = await call(function (all) {
    const transfer = new DataTransfer();
    for (const { name, type, data } of all) {
      // This runs among the page's own scripts, where there are no polyfills.
      const text = atob(data);
      const bytes = new Uint8Array(text.length);
      for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
      transfer.items.add(new File([bytes], name, { type }));
    }
    this.files = transfer.files;
    for (const type of ["input", "change"]) this.dispatchEvent(new Event(type, { bubbles: true }));
    return true;
  }, files);
  return given ? "" : "did not take the files";
}
