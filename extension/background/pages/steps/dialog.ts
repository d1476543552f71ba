import type { Room } from "../../../page/protocol";
import { quote } from "../../../page/text";
import { says } from "../../../page/words";
import { failure, type Report } from "../call";
import { openDialog, wasAlerted } from "../debugger";
import { requireLeave } from "../permission";
import { Scene } from "../scene";
import type { PageScript } from "../script";
import { addressesIn, originOf, siteOf } from "../sites";
import { stateOf } from "../tabs";
import { resumeDownload } from "./download";

export async function answerDialog(
  top: PageScript,
  { accept, text }: { accept: boolean; text?: string },
  room: Room,
): Promise<Report> {
  const { run, tab } = top;
  const dialog = openDialog(tab);
  if (!dialog && wasAlerted(tab))
    return { outcome: "ok", text: "The alert was dismissed already, and no dialog is open." };
  if (!dialog)
    throw failure(`No dialog is open in tab ${tab.number}. If there was one, it has been answered or has gone.`);
  const { id, type, message } = dialog;
  if (text && type !== "prompt") throw failure(`The dialog ${quote(message)} takes no text.`);
  const origin = originOf(dialog.url.startsWith("http") ? dialog.url : ((await stateOf(tab)).url ?? ""));
  if (accept && type !== "alert") {
    await requireLeave(run, "act", {
      text: `Accept the dialog ${quote(message)} on ${siteOf(origin)}?`,
      detail: text,
      tab: tab.number,
      subject: ["dialog", id, text],
      origin,
      reaches: [origin, ...addressesIn(text ?? "")],
      risk: (["buy", "delete"] as const).find((sense) => says(message, sense)) ?? "other",
    });
  }
  // The page's scripts are stopped, so only the step that brought the dialog up knows its documents.
  const { script = top, top: outer = top, wanted } = dialog.during ?? {};
  return Scene.play({ script, top: outer.pinned(run) }, room, async (scene) => {
    const done = `${accept ? "Accepted" : "Dismissed"} the dialog`;
    const answer = async () => {
      if (scene.session.dialog?.id !== id) throw failure("The dialog has been answered or replaced. Nothing was done.");
      scene.done = done;
      await scene.run.input(() =>
        scene.session.send("Page.handleJavaScriptDialog", { accept, promptText: text ?? dialog.suggested }),
      );
      if (scene.session.dialog?.id === id) scene.session.dialog = undefined;
    };
    if (accept && wanted) return resumeDownload(scene, wanted, done, answer);
    await answer();
    await scene.settle();
    return { done };
  });
}
