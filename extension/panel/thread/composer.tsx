import { ArrowUp, ChevronDown, Globe, Plus, Square, X } from "lucide";
import { useState } from "preact/hooks";
import type { Tab } from "../../../wasm/embed/api.gen";
import { type Draft, draftOf } from "../state/draft";
import { engine } from "../state/engine";
import type { ModelChoice } from "../state/models";
import { currentTab } from "../state/tab";
import { hostOf } from "../text/format";
import { Button, IconButton } from "../ui/button";
import { Icon } from "../ui/icon";
import { DraftBox, DraftNotes } from "./draft-box";

interface Props {
  draft: Draft;
  placeholder: string;
  /** Whether the page beside the panel goes with the first message, unless the user removes it. */
  shareAtFirst?: boolean;
  model: ModelChoice | undefined;
  /** Unset until the engine has said which model it is. */
  onChooseModel: (() => void) | undefined;
  onSend(tab: Tab | undefined): Promise<boolean>;
  /** Set while there is something to stop. */
  onStop?: (() => void) | undefined;
}

export function sendDraft(thread: string, tab: Tab | undefined): Promise<boolean> {
  return draftOf(thread).send((text, requestId) =>
    engine.call("turn.send", { thread, text, requestId, ...(tab && { tab }) }),
  );
}

export function Composer({ draft, model, onStop, ...props }: Props) {
  const [choice, setChoice] = useState<boolean>();
  const sharing = choice ?? props.shareAtFirst;
  const tab = currentTab.value;
  const blank = !draft.text.value.trim();
  const send = async () => {
    if (blank || draft.sending.value) return;
    if (await props.onSend(sharing && tab ? tab : undefined)) setChoice(undefined);
  };
  return (
    <div class="column composer-dock">
      <DraftNotes draft={draft} />
      <div class="composer">
        {tab && sharing && (
          <div class="chip" title={tab.url}>
            <Icon of={Globe} />
            <span class="one-line" dir="auto">
              <span class="unseen">Sent with this page: </span>
              {tab.title || hostOf(tab.url ?? "")}
            </span>
            <IconButton icon={X} label="Remove this page" onClick={() => setChoice(false)} />
          </div>
        )}
        <DraftBox draft={draft} label="Message" placeholder={props.placeholder} onEnter={send} />
        <div class="composer-tools">
          {props.onChooseModel && <ModelButton model={model} onClick={props.onChooseModel} />}
          {tab && !sharing && (
            <Button look="quiet" icon={Plus} onClick={() => setChoice(true)}>
              <span class="unseen">Add </span>This page
            </Button>
          )}
          <span class="grow" />
          {onStop && <IconButton icon={Square} label="Stop" class="round stop" onClick={onStop} />}
          {!(onStop && blank) && (
            <IconButton
              icon={ArrowUp}
              label="Send"
              class="round send"
              disabled={blank || draft.sending.value}
              onClick={send}
            />
          )}
        </div>
      </div>
    </div>
  );
}

function ModelButton({ model, onClick }: { model: ModelChoice | undefined; onClick(): void }) {
  return (
    <Button look="quiet" class="model" onClick={onClick}>
      <span class="unseen">Model: </span>
      <span class="one-line">{model?.model ?? "Choose a model"}</span>
      <Icon of={ChevronDown} />
    </Button>
  );
}
