import { GitBranch, HardDrive, ListChecks, Maximize2, ScrollText, SquareTerminal, TriangleAlert } from "lucide";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Thread, ThreadSummary } from "../../../wasm/embed/api.gen";
import { showJobs } from "../commands/background";
import { FilesButton } from "../files/files-button";
import { FolderBar, openFolder } from "../folder";
import { inExtension, openInTab } from "../host";
import { AgentBar, commandItems, HostBar, isOutOfReach, OutOfReach, useReturns } from "../hosts";
import { packItems } from "../packs/thread-packs";
import { UsageButton } from "../spend/thread-usage";
import { draftOf } from "../state/draft";
import { engine, kindOf, messageOf } from "../state/engine";
import { OpenThread } from "../state/open-thread";
import { prompts, threads, titleOf } from "../state/overview";
import { go, wide } from "../state/route";
import { offeredTab } from "../state/tab";
import { ParentLink, TaskEnded } from "../tasks/task-thread";
import { deleteThread, exportThread, isDamaged, threadMenu } from "../threads/actions";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Menu, type MenuItem } from "../ui/menu";
import { attempt } from "../ui/notices";
import { Header, NewThreadButton, Opening } from "../ui/screen";
import { Announcer } from "./announcer";
import { threadCommands } from "./commands";
import { Composer, sendDraft } from "./composer";
import { focusComposer } from "./draft-box";
import { IsDamaged, showLines } from "./history";
import { changePrompt } from "./prompt";
import { Transcript } from "./transcript";
import { changeModel } from "./turn-cards";

export function ThreadScreen({ id, target }: { id: string; target: number | undefined }) {
  const open = useMemo(() => new OpenThread(id), [id]);
  useLayoutEffect(() => open.follow(), [open]);
  const toEnd = useRef<() => void>(() => {});

  const state = open.state.value;
  const failure = open.failure.value;
  const listed = threads.value.find((thread) => thread.id === id);
  const summary = listed ?? state;
  const damaged = kindOf(failure) === "corrupt" || (summary !== undefined && isDamaged(summary));
  const elsewhere = summary !== undefined && isOutOfReach(summary);
  const driven = state?.agent?.drives === true;
  const readOnly = damaged || driven || Boolean(summary?.ended) || (elsewhere && summary.status === "moved");
  const returns = useReturns(elsewhere);

  // A store that could not be read may be readable once its problem has passed.
  const problem = listed?.problem;
  useEffect(() => {
    if (!problem && open.failure.peek()) void open.refresh();
  }, [open, problem]);

  // Such a thread has no composer to take a page.
  const stranded = readOnly && offeredTab.value !== undefined;
  useEffect(() => {
    if (stranded) go({ screen: "new" });
  }, [stranded]);

  const active = state?.status === "running" || state?.status === "waiting" || Boolean(state?.parent);
  const stop = () => {
    focusComposer();
    void attempt(() => engine.call("turn.stop", { thread: id }));
  };
  return (
    <>
      <Header title={summary ? titleOf(summary) : "Thread"}>
        {state && <FilesButton thread={id} />}
        {summary && (
          <Menu
            label="Thread actions"
            items={() => threadMenu(summary, state && !readOnly && !elsewhere ? extraItems(state) : [])}
          />
        )}
        {!wide.value && <NewThreadButton />}
      </Header>
      {summary?.parent && <ParentLink task={id} parent={summary.parent} />}
      <div class="column banner" role="alert">
        {damaged && summary ? (
          <Damaged thread={summary} reason={summary.problem?.message ?? messageOf(failure)} />
        ) : elsewhere ? (
          <OutOfReach thread={summary} />
        ) : (
          <Problem open={open} state={state} />
        )}
      </div>
      {state ? (
        <IsDamaged.Provider value={readOnly || Boolean(state.parent)}>
          <Transcript key={returns} open={open} target={target} toEnd={toEnd} />
        </IsDamaged.Provider>
      ) : (
        <div class="scroller">{!failure && <Opening />}</div>
      )}
      {state?.folder && !damaged && <FolderBar thread={state} link={state.folder} />}
      {state && (state.place || state.moving || state.commands) && !elsewhere && <HostBar thread={state} />}
      {state?.agent && !damaged && !elsewhere && <AgentBar thread={state} agent={state.agent} />}
      <Announcer open={open} />
      {summary?.ended && !damaged && <TaskEnded task={summary} />}
      {!readOnly && (
        <Composer
          draft={draftOf(id)}
          thread={id}
          commands={state && threadCommands(state, active ? stop : undefined)}
          placeholder={state?.status === "running" ? "Add to the task, or steer it" : "Reply"}
          shareAtFirst={Boolean(state) && !state?.parent && !open.line.last.value}
          model={state}
          lacks={state?.lacks}
          onChooseModel={state && (() => changeModel(state))}
          onFolder={() => openFolder(id)}
          onStop={active ? stop : undefined}
          onSend={(tab) => {
            toEnd.current();
            return sendDraft(id, tab);
          }}
        >
          <UsageButton open={open} />
        </Composer>
      )}
    </>
  );
}

function extraItems(thread: Thread): MenuItem[] {
  const items: MenuItem[] = [
    { label: "Terminal", icon: SquareTerminal, run: () => go({ screen: "terminal", thread: thread.id }) },
    { label: "Jobs", icon: ListChecks, run: () => showJobs(thread.id) },
    { label: "Earlier lines", icon: GitBranch, run: () => showLines(thread.id) },
    ...packItems(thread),
    ...commandItems(thread),
  ];
  if (prompts.value.length > 0)
    items.push({ label: "Saved prompt", icon: ScrollText, run: () => changePrompt(thread) });
  if (inExtension && !wide.value) items.push({ label: "Open in a tab", icon: Maximize2, run: openInTab });
  return items;
}

function Damaged({ thread, reason }: { thread: ThreadSummary; reason: string }) {
  return (
    <Card title="This thread is damaged" icon={TriangleAlert} tone="danger">
      <p>{reason}</p>
      <p class="hint">Other threads are not affected.</p>
      <div class="buttons">
        <Button onClick={() => exportThread(thread, "bundle")}>Export</Button>
        <Button onClick={() => deleteThread(thread)}>Delete</Button>
      </div>
    </Card>
  );
}

function Problem({ open, state }: { open: OpenThread; state: Thread | undefined }) {
  if (open.failure.value) {
    return (
      <Card title="This thread could not be read" icon={TriangleAlert} tone="danger">
        <p>{messageOf(open.failure.value)}</p>
        <div class="buttons">
          <Button onClick={() => open.refresh()}>Try again</Button>
        </div>
      </Card>
    );
  }
  if (!state?.problem) return null;
  return (
    <Card title="This thread cannot be saved" icon={HardDrive} tone="warning">
      <p>{state.problem.message}</p>
      <p class="hint">It goes on by itself once there is room.</p>
      <div class="buttons">
        <Button onClick={() => go({ screen: "storage" })}>Open storage</Button>
      </div>
    </Card>
  );
}
