import type { RevertParams } from "../../../wasm/embed/api.gen";
import { engine, kindOf, messageOf } from "../state/engine";
import { baseName } from "../text/paths";
import { confirmDanger } from "../ui/dialog";
import { attempt, offerUndo, whileBusy } from "../ui/notices";

/** Reverts or reapplies a turn's files. It asks first only if that would replace someone's later work. */
export function revert(params: RevertParams): Promise<void> {
  const [verb, done] = params.reapply ? ["Reapply", "Reapplied"] : ["Revert", "Reverted"];
  const make = async (overwrite: boolean) => {
    const { revision } = await whileBusy("Changing the files", engine.call("changes.revert", { ...params, overwrite }));
    if (!revision) return;
    const what = params.path ? baseName(params.path) : "the turn’s changes";
    offerUndo(`${done} ${what}.`, () => engine.call("files.undo", { thread: params.thread, revision }));
  };
  return attempt(() =>
    make(false).catch((error) => {
      if (kindOf(error) !== "conflict") throw error;
      confirmDanger({
        title: "Replace later changes?",
        text: messageOf(error),
        verb: `${verb} anyway`,
        work: () => make(true),
      });
    }),
  );
}
