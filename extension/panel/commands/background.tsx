import { Archive, Check, CircleStop, CircleX, LoaderCircle } from "lucide";
import { useEffect, useState } from "preact/hooks";
import type { Aside, Job } from "../../../wasm/embed/api.gen";
import { engine, onChange } from "../state/engine";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { confirmDanger, openDialog } from "../ui/dialog";
import { Fold } from "../ui/fold";
import { Icon } from "../ui/icon";
import { JobPort } from "./job-port";
import { LiveOutput } from "./live-output";

/** Asks again whenever the thread's jobs or asides change. */
function useWithJobs<T>(thread: string, ask: () => Promise<T>) {
  const [version, setVersion] = useState(0);
  useEffect(
    () =>
      onChange(
        ({ type, thread: of }) => of === thread && (type === "jobs" || type === "rewound"),
        () => setVersion((old) => old + 1),
      ),
    [thread],
  );
  return useAnswer(ask, [thread, version]);
}

/** At a thread's end: the jobs that run or have ended `since`, and the changes that are kept aside. */
export function Background({ thread, since }: { thread: string; since: number }) {
  const { value } = useWithJobs(thread, () =>
    Promise.all([engine.call("jobs.list", { thread }), engine.call("asides.list", { thread })]),
  );
  if (!value) return null;
  const [{ jobs }, { asides }] = value;
  const recent = jobs.filter((job) => job.status === "running" || (job.ended ?? 0) > since);
  return (
    <>
      {recent.length > 0 && <Jobs thread={thread} jobs={recent.toReversed()} />}
      {asides.map((aside) => (
        <KeptAside key={aside.id} thread={thread} aside={aside} />
      ))}
    </>
  );
}

export function showJobs(thread: string): void {
  openDialog("Jobs", () => <AllJobs thread={thread} />);
}

function AllJobs({ thread }: { thread: string }) {
  const { value, error } = useWithJobs(thread, () => engine.call("jobs.list", { thread }));
  if (!value) return <ErrorNote text={error} />;
  if (value.jobs.length === 0)
    return <p class="hint">The commands that Bobbin runs in the background are listed here.</p>;
  return <Jobs thread={thread} jobs={value.jobs} />;
}

function Jobs({ thread, jobs }: { thread: string; jobs: Job[] }) {
  return (
    <section class="jobs" aria-label="Background jobs">
      {jobs.map((job) => (
        <JobRow key={job.id} thread={thread} job={job} />
      ))}
    </section>
  );
}

const statusWords: Record<Job["status"], string> = {
  running: "Running",
  exited: "Done",
  stopped: "Stopped",
  timedOut: "Timed out",
  failed: "Failed",
  lost: "Cut off",
};

function JobRow({ thread, job }: { thread: string; job: Job }) {
  const action = useAction();
  const running = job.status === "running";
  const state = running ? "running" : job.exitCode === 0 ? "ok" : job.status === "stopped" ? "stopped" : "error";
  const head = (
    <>
      <Icon
        of={{ running: LoaderCircle, ok: Check, stopped: CircleStop, error: CircleX }[state]}
        class={running ? "spin" : "state"}
      />
      <span>
        Job {job.id}{" "}
        <span class="state note">{job.exitCode ? `Exit code ${job.exitCode}` : statusWords[job.status]}</span>
        <code class="command">{job.command}</code>
      </span>
    </>
  );
  const stop = () => action.run(() => engine.call("jobs.stop", { thread, job: job.id }));
  return (
    <div class="job">
      <Fold class={`step ${state}`} head={head}>
        {() => (
          <>
            {job.account && <p class="hint">{job.account}</p>}
            <LiveOutput key={job.status} thread={thread} source={job.source} empty="No output." />
          </>
        )}
      </Fold>
      {running && (
        <Button look="quiet" busy={Boolean(action.busy)} onClick={stop}>
          Stop<span class="unseen"> job {job.id}</span>
        </Button>
      )}
      <JobPort thread={thread} job={job} />
      <ErrorNote text={action.error} />
    </div>
  );
}

function KeptAside({ thread, aside }: { thread: string; aside: Aside }) {
  const action = useAction();
  const params = { thread, aside: aside.id };
  const overwrite = action.errorKind === "conflict";
  const shown = aside.paths.slice(0, 5);
  const discard = () =>
    confirmDanger({
      title: "Discard these changes?",
      text: "They cannot be brought back.",
      verb: "Discard",
      work: () => engine.call("asides.discard", params),
    });
  return (
    <Card title="Changes kept aside" icon={Archive} tone="warning">
      <p class="aside-reason">{aside.reason}</p>
      <p class="hint aside-reason">
        Not in your files: {shown.join(", ")}
        {aside.count > shown.length && ` and ${aside.count - shown.length} more`}
      </p>
      <ErrorNote text={action.error} />
      <div class="buttons">
        <Button
          busy={Boolean(action.busy)}
          onClick={() => action.run(() => engine.call("asides.apply", { ...params, overwrite }))}
        >
          {overwrite ? "Overwrite them" : "Apply"}
        </Button>
        <Button look="quiet" onClick={discard}>
          Discard
        </Button>
      </div>
    </Card>
  );
}
