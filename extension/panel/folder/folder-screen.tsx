import { FolderX, RefreshCw, Unlink } from "lucide";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { FolderLink, FolderState, WriteState } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { OpenThread } from "../state/open-thread";
import { goToThread } from "../state/route";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { confirmDanger } from "../ui/dialog";
import { attempt, tell } from "../ui/notices";
import { Opening, Page } from "../ui/screen";
import { offerLink } from "./index";
import { AllowButton, ApplyButton, AtOnceSwitch, UndoOffer } from "./parts";
import { PendingChange } from "./pending-change";
import { useFolder, useProgress } from "./state";

const pageLength = 100;

export function FolderScreen({ thread }: { thread: string }) {
  const open = useMemo(() => new OpenThread(thread), [thread]);
  useLayoutEffect(() => open.follow(), [open]);
  const state = open.state.value;
  return (
    <Page title={state?.folder?.name ?? "Folder on disk"} back={() => goToThread(thread)}>
      {!state && <Opening />}
      {state?.folder && <Linked thread={thread} link={state.folder} />}
      {state && !state.folder && (
        <div class="empty stack">
          <p>This thread has no folder on disk.</p>
          <div class="buttons centred">
            <Button onClick={() => attempt(() => offerLink((link) => link(thread)))}>Link a folder</Button>
          </div>
        </div>
      )}
    </Page>
  );
}

function Linked({ thread, link }: { thread: string; link: FolderLink }) {
  const [limit, setLimit] = useState(pageLength);
  const { value: state, error } = useFolder(thread, limit);
  const progress = useProgress(thread);
  const action = useAction();
  const refresh = () => engine.call("folder.refresh", { thread }).then(() => tell("The folder was read in."));
  const unlink = () =>
    confirmDanger({
      title: "Unlink the folder?",
      text: "The thread keeps its files, and the folder stays as it is. What was applied can no longer be undone from here.",
      verb: "Unlink",
      work: () => engine.call("folder.unlink", { thread }).then(() => goToThread(thread)),
    });
  return (
    <>
      <div class="stack tight">
        <div class="group">
          <AtOnceSwitch
            on={Boolean(link.atOnce)}
            onChange={(atOnce) => attempt(() => engine.call("folder.update", { thread, atOnce }))}
          />
        </div>
        <div class="buttons">
          <Button icon={RefreshCw} busy={Boolean(action.busy)} onClick={() => action.run(refresh)}>
            Refresh
          </Button>
          <Button icon={Unlink} onClick={unlink}>
            Unlink
          </Button>
          <p class="hint" role="status">
            {progress}
          </p>
        </div>
        <ErrorNote text={action.error ?? error} />
      </div>
      {!state && !error && <Opening />}
      {state?.problem && (
        <Card title="The folder cannot be reached" icon={FolderX} tone="warning">
          <p class="folder-text">{state.problem.message}</p>
          {state.problem.kind === "forbidden" && (
            <div class="buttons">
              <AllowButton thread={thread} folder={link.folder} />
            </div>
          )}
        </Card>
      )}
      {state && !state.problem && <Lists thread={thread} state={state} />}
      {state?.more && (
        <Button look="quiet" onClick={() => setLimit(limit + pageLength)}>
          Show more files
        </Button>
      )}
    </>
  );
}

const sections: [title: string, states: WriteState[]][] = [
  ["Conflicts", ["conflict"]],
  ["Cannot be written", ["refused"]],
  ["Not yet on disk", ["ready"]],
  ["Kept in the thread", ["optional", "ignored"]],
];

function Lists({ thread, state }: { thread: string; state: FolderState }) {
  return (
    <>
      <UndoOffer thread={thread} state={state} />
      {state.changes.length === 0 && <p class="empty">Nothing waits to be written.</p>}
      {sections.map(([title, states]) => {
        const changes = state.changes.filter((change) => states.includes(change.state));
        if (changes.length === 0) return null;
        return (
          <section key={title} class="stack tight folder-list">
            <div class="section-head">
              <h2>{title}</h2>
              {states.includes("ready") && <ApplyButton thread={thread} state={state} />}
            </div>
            {changes.map((change) => (
              <PendingChange key={change.path} {...{ thread, change }} version={state.version} />
            ))}
          </section>
        );
      })}
      {state.unread.length > 0 && (
        <section>
          <h2>Not read in</h2>
          <ul class="group">
            {state.unread.map(({ path, reason }) => (
              <li key={path} class="folder-note folder-text">
                <bdi>{path}</bdi>
                <p class="hint">{reason}</p>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
