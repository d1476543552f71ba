import { ArrowUp, Camera, ChevronDown, Cpu, FolderSync, Globe, LoaderCircle, Square } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Feature, Tab } from "../../../wasm/embed/api.gen";
import { AddMenu, attachCapture } from "../composer/add-menu";
import { type Command, commandIn, commonCommands, suggestCommands } from "../composer/commands";
import { MentionChips, suggestMentions } from "../composer/mentions";
import { useRecall } from "../composer/recall";
import { useSuggestions } from "../composer/suggestions";
import { inExtension } from "../host";
import { Lacks } from "../models/facts";
import { suggestPacks } from "../packs/state";
import { type Draft, draftOf } from "../state/draft";
import { engine } from "../state/engine";
import type { ModelChoice } from "../state/models";
import { notePrompt } from "../state/prompt-history";
import { currentTab, offeredTab } from "../state/tab";
import { storeAttachment } from "../transfer/upload";
import { Button, IconButton } from "../ui/button";
import { Icon } from "../ui/icon";
import { attempt } from "../ui/notices";
import { useDrop } from "../ui/picker";
import { AttachmentChips, isPicture } from "./attachments";
import { DraftBox, DraftNotes, focusComposer } from "./draft-box";
import { PageChips, SelectionButton } from "./shared-page";

interface Props {
  draft: Draft;
  /** Unset until the first message makes one. */
  thread?: string;
  /** The slash commands beside those that every composer has. */
  commands?: Command[];
  placeholder: string;
  /** Whether the page beside the panel goes with the first message, unless the user removes it. */
  shareAtFirst?: boolean;
  model: ModelChoice | undefined;
  lacks: Feature[] | undefined;
  /** Sits before the Send button. */
  children?: ComponentChildren;
  /** Unset until the engine has said which model it is. */
  onChooseModel: (() => void) | undefined;
  /** Shows the linked folder, or offers to link one. */
  onFolder(): Promise<void>;
  onSend(tab: Tab | undefined): Promise<boolean>;
  /** Set while there is something to stop. */
  onStop?: (() => void) | undefined;
}

/** `tab` goes with a draft that has no page of its own. */
export function sendDraft(thread: string, tab: Tab | undefined): Promise<boolean> {
  return draftOf(thread).send({
    store: (picked, watcher) => storeAttachment(thread, picked, watcher),
    async deliver(message) {
      await engine.call("turn.send", { thread, ...(tab && { tab }), ...message });
      notePrompt(thread, message.text);
    },
  });
}

export function Composer({ draft, model, onStop, ...props }: Props) {
  const [choice, setChoice] = useState<boolean>();
  const dropping = useDrop((picked) => draft.gather("Reading the files", picked), [draft]);
  const commands: Command[] = [
    ...(props.commands ?? []),
    { name: "model", hint: "Change the model", icon: Cpu, run: () => props.onChooseModel?.() },
    ...(inExtension
      ? [
          { name: "capture", hint: "Attach a picture of the tab", icon: Camera, run: () => attachCapture(draft) },
          { name: "folder", hint: "Work on a folder on disk", icon: FolderSync, run: () => attempt(props.onFolder) },
        ]
      : []),
    ...commonCommands,
  ];
  const assist = useSuggestions(draft, async ({ sign, query }) =>
    sign === "/"
      ? [...suggestCommands(commands, query), ...(await suggestPacks(query))]
      : suggestMentions(draft, props.thread, query),
  );
  const recall = useRecall(draft);
  useOffer(draft);
  const beside = currentTab.value;
  const tab = draft.tab.value ?? (((choice ?? props.shareAtFirst) && beside) || undefined);
  const blank = draft.blank.value;
  const send = async () => {
    if (draft.blank.peek() || draft.sending.peek()) return;
    const command = commandIn(commands, draft.text.peek());
    assist.close();
    if (command) {
      draft.set("");
      command();
    } else if (await props.onSend(tab)) setChoice(undefined);
  };
  return (
    <div class="column composer-dock">
      <Lacks features={props.lacks?.filter((feature) => matters(feature, draft)) ?? []} />
      <DraftNotes draft={draft} />
      <div class={dropping ? "composer dropping" : "composer"}>
        {assist.list}
        <div class="chips">
          {tab && <PageChips draft={draft} tab={tab} onRemove={() => setChoice(false)} />}
          <MentionChips draft={draft} />
          <AttachmentChips draft={draft} />
        </div>
        <DraftBox
          draft={draft}
          label="Message"
          placeholder={dropping ? "Drop to attach" : props.placeholder}
          onEnter={send}
          onKey={recall}
          assist={assist}
        />
        <div class="composer-tools">
          <AddMenu draft={draft} onFolder={props.onFolder} />
          {beside && !tab && <IconButton icon={Globe} label="Add this page" onClick={() => setChoice(true)} />}
          {beside && <SelectionButton draft={draft} />}
          {props.onChooseModel && <ModelButton model={model} onClick={props.onChooseModel} />}
          <span class="grow" />
          {props.children}
          {onStop && <IconButton icon={Square} label="Stop" class="round stop" onClick={onStop} />}
          {!(onStop && blank) && <SendButton draft={draft} onClick={send} />}
        </div>
      </div>
    </div>
  );
}

function useOffer(draft: Draft): void {
  const offered = offeredTab.value;
  useLayoutEffect(() => {
    if (!offered) return;
    offeredTab.value = undefined;
    draft.share(offered);
    focusComposer();
  }, [draft, offered]);
}

function matters(lacked: Feature, draft: Draft): boolean {
  return lacked === "tools" || (lacked === "vision" && draft.attachments.value.some(isPicture));
}

function SendButton({ draft, onClick }: { draft: Draft; onClick(): void }) {
  const sending = draft.sending.value;
  return (
    <IconButton
      icon={sending ? LoaderCircle : ArrowUp}
      label="Send"
      class={sending ? "round send sending" : "round send"}
      disabled={draft.blank.value || sending}
      onClick={onClick}
    />
  );
}

function ModelButton({ model, onClick }: { model: ModelChoice | undefined; onClick(): void }) {
  return (
    <Button look="quiet" class="model" onClick={onClick}>
      <span class="unseen">Model: </span>
      <span class="one-line">
        {model?.model || "Choose a model"}
        {model?.effort && ` · ${model.effort}`}
      </span>
      <Icon of={ChevronDown} />
    </Button>
  );
}
