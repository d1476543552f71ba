import { Check, CircleStop, CircleX, Hand, type IconNode, LoaderCircle } from "lucide";
import type { Status, ThreadSummary } from "../../../wasm/embed/api.gen";
import { taskId } from "../../task-ids";
import { engine } from "../state/engine";
import { families, titleOf } from "../state/overview";
import { hrefOf } from "../state/route";
import { TurnCard } from "../thread/turn-cards";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { describeTask, needsUser, openTasks } from "./family";

const icons: Partial<Record<Status, IconNode>> = {
  idle: Check,
  running: LoaderCircle,
  stopped: CircleStop,
  failed: CircleX,
};

/** At a thread's end: the tasks that have yet to end. The first that needs the user asks here. */
export function RunningTasks({ thread }: { thread: string }) {
  const open = openTasks(families.value, thread);
  const own = open.filter(({ parent }) => parent === thread);
  if (own.length === 0) return null;
  return (
    <section class="tasks" aria-label="Running tasks">
      <Tree tasks={own} asking={open.find(needsUser)?.id} />
    </section>
  );
}

/** Under the step that started them. */
export function EndedTasks({ thread, numbers }: { thread: string; numbers: number[] }) {
  const ids = numbers.map((number) => taskId(thread, number));
  const ended = families.value.get(thread)?.filter((task) => task.ended && ids.includes(task.id)) ?? [];
  if (ended.length === 0) return null;
  return (
    <div class="tasks ended">
      <Tree tasks={ended} />
    </div>
  );
}

function Tree({ tasks, asking }: { tasks: ThreadSummary[]; asking?: string | undefined }) {
  return (
    <ul>
      {tasks.map((task) => {
        const below = families.value.get(task.id);
        return (
          <li key={task.id}>
            <Row task={task} />
            {task.id === asking && <Asking key={task.head} task={task} />}
            {below && <Tree tasks={below} asking={asking} />}
          </li>
        );
      })}
    </ul>
  );
}

function Row({ task }: { task: ThreadSummary }) {
  const action = useAction();
  const [words, look] = describeTask(task);
  const stop = () => action.run(() => engine.call("turn.stop", { thread: task.id }));
  return (
    <>
      <div class={`task ${look}`}>
        <Icon of={icons[look] ?? Hand} class={look === "running" ? "spin" : ""} />
        <a class="grow" href={hrefOf({ screen: "thread", thread: task.id })}>
          <span class="one-line" dir="auto">
            {titleOf(task)}
          </span>
          <span class={look === "idle" ? "unseen" : "task-state"}>{words}</span>
        </a>
        {!task.ended && (
          <Button look="quiet" busy={Boolean(action.busy)} onClick={stop}>
            Stop<span class="unseen"> the task {titleOf(task)}</span>
          </Button>
        )}
      </div>
      <ErrorNote text={action.error} />
    </>
  );
}

function Asking({ task }: { task: ThreadSummary }) {
  const { value, error } = useAnswer(() => engine.call("threads.get", { thread: task.id }), [task.id]);
  return value ? <TurnCard thread={value} /> : <ErrorNote text={error} />;
}
