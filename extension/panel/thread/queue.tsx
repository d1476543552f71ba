import { Undo2 } from "lucide";
import type { Thread } from "../../../wasm/embed/api.gen";
import { draftOf } from "../state/draft";
import { engine } from "../state/engine";
import { Button } from "../ui/button";
import { attempt } from "../ui/notices";
import { focusComposer } from "./draft-box";

/** Moves a queued message, or else the unfinished turn's, into the composer. */
export async function takeBack(thread: string, queued?: number): Promise<void> {
  const { text, files, tab, mentions } = await engine.call("turn.takeBack", queued ? { thread, queued } : { thread });
  draftOf(thread).restore(text, files, mentions);
  if (tab) draftOf(thread).share(tab);
  focusComposer();
}

export function Queue({ thread }: { thread: Thread }) {
  const when = thread.status === "running" ? "at the next step" : "when the turn goes on";
  return thread.queue.map(({ id, text }) => (
    <article key={id} class="entry user queued">
      <h2 class="unseen">You, queued</h2>
      <div class="bubble">
        <p dir="auto">{text || "Attached files"}</p>
      </div>
      <div class="row">
        <span class="hint">Joins {when}</span>
        <Button look="quiet" icon={Undo2} onClick={() => attempt(() => takeBack(thread.id, id))}>
          Take back
        </Button>
      </div>
    </article>
  ));
}
