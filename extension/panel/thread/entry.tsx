import { useContext, useMemo, useState } from "preact/hooks";
import { TurnChanges } from "../changes/turn-changes";
import type { TurnEnd } from "../changes/turn-ends";
import { Mentioned } from "../composer/mentions";
import { describeNote } from "../packs/thread-packs";
import { RunEntry } from "../scripts/run-entry";
import { draftOf } from "../state/draft";
import { TaskReport } from "../tasks/task-thread";
import { describeReply } from "../text/models";
import { type Entry, revisionOf, textOf } from "../text/timeline";
import { Fold } from "../ui/fold";
import { Attached } from "./attachments";
import { IsDamaged, MessageActions } from "./history";
import { Markdown, Scrolling } from "./markdown";
import { MessageEditor } from "./message-editor";
import { Reasoning } from "./reasoning";
import { SharedPage } from "./shared-page";
import { StepView } from "./step";

interface Props {
  thread: string;
  entry: Entry;
  last: boolean;
  /** Set if it ends a turn that may have changed files. */
  end: TurnEnd | undefined;
}

/** Every event makes the entries anew, but only one that has changed is drawn again. */
export function EntryView(props: Props) {
  const { entry, last, end } = props;
  const states = entry.steps.map((step) => step.state).join();
  return useMemo(() => viewOf(props), [entry.message, states, last, end?.message, end?.next]);
}

function viewOf(props: Props) {
  switch (props.entry.message.role) {
    case "user":
      return <UserEntry {...props} />;
    case "assistant":
    case "tool":
      return <Reply {...props} />;
    case "summary":
      return <SummaryEntry {...props} />;
    default:
      return <NoteEntry {...props} />;
  }
}

function UserEntry({ thread, entry: { message }, last }: Props) {
  const draft = draftOf(thread, message.id);
  const [editing, setEditing] = useState(!draft.blank.peek());
  const damaged = useContext(IsDamaged);
  const text = textOf(message);
  const edit = () => {
    draft.clear();
    draft.restore(text, message.files, message.mentions);
    draft.share(message.tab);
    setEditing(true);
  };
  return (
    <article class="entry user" data-message={message.id}>
      {message.agent ? (
        <h2 class="hint sender">
          From <bdi>{message.agent}</bdi>
        </h2>
      ) : (
        <h2 class="unseen">You</h2>
      )}
      {editing && !damaged ? (
        <MessageEditor thread={thread} message={message} close={() => setEditing(false)} />
      ) : (
        <>
          <div class="bubble">
            {message.tab && <SharedPage tab={message.tab} />}
            <Mentioned mentions={message.mentions} />
            <Attached message={message} />
            {text && <p dir="auto">{text}</p>}
          </div>
          <MessageActions {...{ thread, text, last }} revision={message.revision} onEdit={edit} />
        </>
      )}
    </article>
  );
}

function Reply({ thread, entry, last, end }: Props) {
  const { message, steps } = entry;
  const text = textOf(message);
  const changes = end && <TurnChanges thread={thread} message={end.message} next={end.next} />;
  const final = !message.blocks.some((block) => block.call || block.result);
  return (
    <article
      class={`entry reply ${final ? "final" : "working"}`}
      data-message={message.role === "assistant" ? message.id : undefined}
    >
      {(text || final) && <h2 class="unseen">Bobbin</h2>}
      <Reasoning text={textOf(message, "reasoning")} />
      {(text || final) && (
        <div class="said">
          {text ? <Markdown text={text} /> : !message.partial && <p class="hint">The reply was empty.</p>}
          {message.partial && <p class="caveat">Unfinished. The model will not see this reply.</p>}
          {message.clipped && <p class="caveat">Cut short at the model’s output limit.</p>}
          {final && changes}
          <MessageActions
            {...{ thread, text, last }}
            revision={revisionOf(entry)}
            note={final ? describeReply(message) : undefined}
          />
        </div>
      )}
      {steps.map((step) => (
        <StepView
          key={step.call.id}
          thread={thread}
          message={message.id}
          step={step}
          last={last && step === steps.at(-1)}
        />
      ))}
      {!final && changes}
    </article>
  );
}

function SummaryEntry({ thread, entry: { message }, last }: Props) {
  const text = textOf(message);
  return (
    <Fold class="entry divider" message={message.id} head="Earlier messages were summarised">
      {() => (
        <>
          <p class="hint">The model now sees this in their place. They all stay here for you.</p>
          <Markdown text={text} />
          <MessageActions {...{ thread, text, last }} revision={message.revision} />
        </>
      )}
    </Fold>
  );
}

function NoteEntry({ thread, entry: { message } }: Props) {
  if (message.run) return <RunEntry message={message} run={message.run} />;
  const [task] = message.tasks ?? [];
  if (task) return <TaskReport thread={thread} message={message} number={task} />;
  const plain = message.agent ? `Calls from ${message.agent}` : "Bobbin added a note for the model";
  return (
    <Fold class="entry divider" message={message.id} head={message.pack ? describeNote(message.pack) : plain}>
      {() => (message.pack ? <Scrolling text={textOf(message)} /> : <p>{textOf(message)}</p>)}
    </Fold>
  );
}
