import { GitFork, History, Pencil } from "lucide";
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Line, Thread } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { goToThread } from "../state/route";
import { formatWhen } from "../text/dates";
import { ErrorNote, useAction } from "../ui/action";
import { Button, CopyButton, IconButton } from "../ui/button";
import { Card } from "../ui/card";
import { openDialog } from "../ui/dialog";
import { attempt, tell, whileBusy } from "../ui/notices";
import { focusComposer } from "./draft-box";

/** The history of a damaged thread, or of a task, can be read, but not changed. */
export const IsDamaged = createContext(false);

interface ActionsProps {
  thread: string;
  revision: number;
  text: string;
  /** Nothing follows the message, so there is nothing to rewind. */
  last: boolean;
  /** Follows the buttons. */
  note?: string | undefined;
  onEdit?: () => void;
}

export function MessageActions({ thread, revision, text, last, note, onEdit }: ActionsProps) {
  const action = useAction();
  const damaged = useContext(IsDamaged);
  const once = (work: () => Promise<unknown>) => () => action.run(() => attempt(work));
  const fork = () => forkThread(thread, revision);
  return (
    <div class="actions">
      {text && <CopyButton text={text} label="Copy" />}
      {onEdit && !damaged && <IconButton icon={Pencil} label="Edit and resend" onClick={onEdit} />}
      {!last && !damaged && (
        <IconButton icon={History} label="Rewind to here" onClick={once(() => rewind(thread, revision))} />
      )}
      <IconButton icon={GitFork} label="Fork from here" disabled={Boolean(action.busy)} onClick={once(fork)} />
      {note && (
        <span class="hint one-line" title={note}>
          {note}
        </span>
      )}
    </div>
  );
}

export async function forkThread(thread: string, revision?: number): Promise<void> {
  const { id } = await whileBusy("Forking the thread", engine.call("threads.fork", { thread, revision }));
  goToThread(id);
  tell("Forked into a new thread, with its files.");
}

export function Rewound({ thread: { id, head, undo } }: { thread: Thread }) {
  // To the engine an undo is one more rewind, but it needs no card.
  const [restored, setRestored] = useState<number>();
  const damaged = useContext(IsDamaged);
  useEffect(() => {
    if (head !== restored) setRestored(undefined);
  }, [head]);
  if (!undo || damaged || head === restored) return null;
  const restore = () => {
    setRestored(undo);
    return rewind(id, undo);
  };
  return (
    <Card title="Rewound" icon={History}>
      <p>The files went back too. Nothing outside this thread was undone.</p>
      <div class="buttons">
        <Button onClick={() => attempt(restore)}>Undo</Button>
        <Button look="quiet" onClick={() => showLines(id)}>
          Earlier lines
        </Button>
      </div>
    </Card>
  );
}

export function showLines(thread: string): void {
  openDialog("Earlier lines", (close) => <Lines thread={thread} close={close} />);
}

function Lines({ thread, close }: { thread: string; close(): void }) {
  const [lines, setLines] = useState<Line[]>();
  const action = useAction();
  useEffect(() => {
    void action.run(async () => setLines((await engine.call("threads.lines", { thread })).lines));
  }, [thread]);
  return (
    <div class="stack">
      <p class="hint">
        A rewind or an edit keeps what it leaves behind. Going back to a line brings back its messages and files, and
        keeps the present line here.
      </p>
      {lines?.length === 0 && <p class="empty">This thread has no earlier lines.</p>}
      <ul class="group">
        {lines?.map(({ revision, left, preview }) => (
          <li key={revision} class="setting">
            <div class="grow">
              <p class="two-lines" dir="auto">
                {preview || "No text"}
              </p>
              <p class="hint">Left {formatWhen(left)}</p>
            </div>
            <Button onClick={() => action.run(() => rewind(thread, revision).then(close))}>Go back</Button>
          </li>
        ))}
      </ul>
      <ErrorNote text={action.error} />
    </div>
  );
}

async function rewind(thread: string, revision: number): Promise<void> {
  await engine.call("threads.rewind", { thread, revision });
  focusComposer();
}
