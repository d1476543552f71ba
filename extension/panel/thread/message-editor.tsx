import type { Message } from "../../../wasm/embed/api.gen";
import { MentionChips } from "../composer/mentions";
import { draftOf } from "../state/draft";
import { engine } from "../state/engine";
import { storeAttachment } from "../transfer/upload";
import { Button } from "../ui/button";
import { AttachmentChips } from "./attachments";
import { DraftBox, DraftNotes, focusComposer } from "./draft-box";
import { PageChips } from "./shared-page";

export function MessageEditor({ thread, message, close }: { thread: string; message: Message; close(): void }) {
  const draft = draftOf(thread, message.id);
  const cancel = () => {
    draft.clear();
    close();
    focusComposer();
  };
  const blank = draft.blank.value;
  const send = async () => {
    if (blank) return;
    const sent = await draft.send({
      store: (picked, watcher) => storeAttachment(thread, picked, watcher),
      deliver: (edited) => engine.call("turn.edit", { thread, message: message.id, ...edited }),
    });
    if (!sent) return;
    draft.moveTo(draftOf(thread));
    cancel();
  };
  return (
    <div class="stack tight editor">
      <div class="composer">
        <div class="chips">
          {draft.tab.value && <PageChips draft={draft} tab={draft.tab.value} />}
          <MentionChips draft={draft} />
          <AttachmentChips draft={draft} />
        </div>
        <DraftBox draft={draft} label="Edited message" onEnter={send} onEscape={cancel} />
      </div>
      <DraftNotes draft={draft} />
      <p class="hint">The thread and its files go back to before this message. Nothing outside is undone.</p>
      <div class="buttons end">
        <Button onClick={cancel}>Cancel</Button>
        <Button look="primary" disabled={blank} busy={draft.sending.value} onClick={send}>
          Resend
        </Button>
      </div>
    </div>
  );
}
