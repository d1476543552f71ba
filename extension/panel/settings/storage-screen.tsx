import { Eraser, ShieldAlert, ShieldCheck, Trash2 } from "lucide";
import { useEffect, useState } from "preact/hooks";
import type { CheckReport, ThreadSummary, Usage } from "../../../wasm/embed/api.gen";
import { inExtension, isStorageProtected } from "../host";
import { engine, messageOf } from "../state/engine";
import { threads, titleOf } from "../state/overview";
import { go } from "../state/route";
import { count, formatBytes } from "../text/format";
import { deleteThread } from "../threads/actions";
import { ErrorNote, useAction } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { Switch } from "../ui/fields";
import { Icon } from "../ui/icon";
import { tell } from "../ui/notices";
import { Page } from "../ui/screen";
import { useShowMore } from "../ui/show-more";

export function StorageScreen() {
  const [usage, setUsage] = useState<Usage>();
  const [error, setError] = useState<string>();
  const measure = () => engine.call("storage.usage", {}).then(setUsage, (thrown) => setError(messageOf(thrown)));
  const byId = new Map(threads.value.map((thread) => [thread.id, thread]));
  useEffect(() => void measure(), [byId.size]);
  const [rows, more] = useShowMore(usage?.threads ?? []);
  return (
    <Page title="Storage" back={() => go({ screen: "settings" })}>
      <section>
        <h2>{inExtension ? "In this browser" : "On the host"}</h2>
        <div class="group">
          <p class="setting figure">{usage ? formatBytes(usage.bytes) : "Measuring…"}</p>
          {inExtension && <Protection />}
          <Check titleOf={(id) => titleOf(byId.get(id) ?? { title: id })} />
        </div>
      </section>
      <ErrorNote text={error} />
      {rows.length > 0 && (
        <section>
          <h2>By thread</h2>
          <ul class="group">
            {rows.map(({ thread: id, bytes }) => {
              const thread = byId.get(id);
              return thread && <UsageRow key={id} thread={thread} bytes={bytes} onFreed={measure} />;
            })}
          </ul>
          {more}
        </section>
      )}
    </Page>
  );
}

function Protection() {
  const [safe, setSafe] = useState<boolean>();
  useEffect(() => void isStorageProtected().then(setSafe), []);
  if (safe === undefined) return null;
  return (
    <div class="setting">
      <div class="grow">
        <strong>{safe ? "Protected from eviction" : "Not protected from eviction"}</strong>
        <p class="hint">
          {safe
            ? "The browser keeps your threads when its disk runs low. Removing Bobbin deletes them."
            : "The browser may delete your threads when its disk runs low. Export those you need."}
        </p>
      </div>
      <Icon of={safe ? ShieldCheck : ShieldAlert} class={safe ? "good" : "bad"} />
    </div>
  );
}

function Check(props: { titleOf(thread: string): string }) {
  const action = useAction();
  const [report, setReport] = useState<CheckReport>();
  const check = async () => {
    setReport(undefined);
    setReport(await engine.call("storage.check", {}));
  };
  return (
    <div class="setting wrap">
      <div class="grow">
        <strong>Check for damage</strong>
        <p class="hint">Reads every message and file, and changes nothing.</p>
        <p class="hint good" role="status">
          {report?.findings.length === 0 && `Checked ${count(report.threads, "thread")}: all is well.`}
        </p>
      </div>
      <Button busy={Boolean(action.busy)} onClick={() => action.run(check)}>
        Check
      </Button>
      <ErrorNote text={action.error} />
      {report?.findings.map(({ thread, message }) => (
        <ErrorNote key={`${thread}${message}`} text={`${thread ? props.titleOf(thread) : "Settings"}: ${message}`} />
      ))}
    </div>
  );
}

function UsageRow(props: { thread: ThreadSummary; bytes: number; onFreed(): unknown }) {
  const { thread } = props;
  const title = titleOf(thread);
  const free = () =>
    openDialog("Free space", (close) => <PruneForm thread={thread} onFreed={props.onFreed} close={close} />);
  return (
    <li class="setting compact">
      <div class="grow">
        <strong class="one-line" dir="auto">
          {title}
        </strong>
        <p class="hint">
          {formatBytes(props.bytes)}
          {thread.parent && " · a task"}
        </p>
      </div>
      <IconButton icon={Eraser} label={`Free space in ${title}`} onClick={free} />
      <IconButton icon={Trash2} label={`Delete ${title}`} onClick={() => deleteThread(thread)} />
    </li>
  );
}

function PruneForm(props: { thread: ThreadSummary; onFreed(): unknown; close(): void }) {
  const [forgetLines, setForgetLines] = useState(false);
  const prune = async () => {
    const { freed } = await engine.call("threads.prune", { thread: props.thread.id, forgetLines });
    tell(freed > 0 ? `Freed ${formatBytes(freed)}.` : "There was nothing to free.");
    props.onFreed();
  };
  return (
    <DialogForm verb={forgetLines ? "Forget and free" : "Free space"} work={prune} close={props.close}>
      <p>
        Removes stored data that nothing in “{titleOf(props.thread)}” uses any more. Its messages and files stay, and
        you can still rewind to any of them.
      </p>
      <div class="group">
        <Switch
          label="Also forget earlier lines"
          hint="The messages and files that rewinds and edits left behind. You cannot go back to them afterwards."
          on={forgetLines}
          onChange={setForgetLines}
        />
      </div>
    </DialogForm>
  );
}
