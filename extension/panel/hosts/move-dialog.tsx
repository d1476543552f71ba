import { useEffect, useRef, useState } from "preact/hooks";
import type { MoveCheck, Place, ThreadSummary } from "../../../wasm/embed/api.gen";
import { LackedPack } from "../packs/lacked-pack";
import { whenUnlocked } from "../settings/unlock";
import { engine, messageOf } from "../state/engine";
import { keyed, titleOf } from "../state/overview";
import { count, formatBytes } from "../text/format";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { Form, Switch } from "../ui/fields";
import { tell } from "../ui/notices";
import { Opening } from "../ui/screen";
import { offerToConnect } from "./connect-form";
import { copyConnection, copyTerms } from "./copy-connection";
import { cancelled, Progress } from "./progress";
import { host, moveOf } from "./state";

const words: Record<Place, { title: string; verb: string; what: string }> = {
  host: {
    title: "Run on my computer",
    verb: "Move",
    what: "The thread goes on there with real tools, even with this browser closed. While it is open, the thread can use your tabs under the same switches and approvals.",
  },
  browser: {
    title: "Bring back",
    verb: "Bring back",
    what: "The thread goes on in this browser, with all its messages, files and history.",
  },
};

export async function offerMove(thread: ThreadSummary): Promise<void> {
  if (["none", "revoked"].includes(host.value?.state ?? "") && !(await offerToConnect())) return;
  const to = thread.place === "host" ? "browser" : "host";
  openDialog(words[to].title, (close) => <Move thread={thread} to={to} close={close} />);
}

function Move({ thread, to, close }: { thread: ThreadSummary; to: Place; close(): void }) {
  const params = { thread: thread.id, to };
  const [checks, setChecks] = useState(0);
  const check = useAnswer(() => whenUnlocked(() => engine.call("threads.checkMove", params)), [checks]);
  const [waitForJobs, setWaitForJobs] = useState(false);
  const action = useAction();
  const shown = useShown();
  const checkAgain = () => setChecks((before) => before + 1);

  const move = async () => {
    cancelled.delete(thread.id);
    try {
      await engine.call("threads.move", { ...params, waitForJobs });
    } catch (error) {
      if (cancelled.has(thread.id)) return close();
      if (!shown.current) return tell(`“${titleOf(thread)}”: ${messageOf(error)}`, "danger");
      checkAgain();
      throw error;
    }
    close();
  };

  const progress = moveOf(thread.id);
  if (progress) {
    return (
      <div class="stack">
        <Progress move={progress} />
        <p class="hint">The move goes on if you close this.</p>
      </div>
    );
  }
  const found = check.value;
  const running = [found?.jobs && count(found.jobs, "running job"), found?.tasks && count(found.tasks, "running task")]
    .filter(Boolean)
    .join(" and ");
  const blocked = !found || found.obstacles.length > 0;
  const copy = found && to === "host" ? copyOffer(found) : undefined;
  const obstacles = found?.obstacles.filter(({ kind }) => kind !== "connection" || !copy);
  const copyNow = () => action.run(() => copyConnection(found?.connection ?? "").then(checkAgain), "copy");
  return (
    <Form onSubmit={() => action.run(move, "move")}>
      <p>{words[to].what}</p>
      {found ? <Facts check={found} /> : check.busy && <Opening />}
      {running && (
        <div class="group">
          <Switch
            label={`Wait for ${running}`}
            hint="Otherwise each is stopped, and its changes are kept aside."
            on={waitForJobs}
            onChange={setWaitForJobs}
          />
        </div>
      )}
      {copy && (
        <div class="group">
          <div class="stack tight host-settings">
            <strong>{copy.lack}</strong>
            {copy.detail && <p>{copy.detail}</p>}
            <p class="hint">{copy.terms}</p>
            <div class="buttons">
              <Button busy={action.busy === "copy"} onClick={copyNow}>
                Copy the connection
              </Button>
            </div>
          </div>
        </div>
      )}
      {found?.lackedPacks?.map((pack) => (
        <LackedPack key={pack} {...{ pack, to, checkAgain }} />
      ))}
      {obstacles?.map(({ kind, message }) => (
        <ErrorNote key={kind} text={message} />
      ))}
      <ErrorNote text={action.error ?? check.error} />
      <div class="buttons end">
        <Button onClick={close}>Cancel</Button>
        {(check.error || Boolean(obstacles?.length)) && <Button onClick={checkAgain}>Check again</Button>}
        <Button submit look="primary" disabled={blocked} busy={action.busy === "move"}>
          {words[to].verb}
        </Button>
      </div>
    </Form>
  );
}

function copyOffer({ connection = "", obstacles, noKey }: MoveCheck) {
  const terms = copyTerms(connection);
  const detail = obstacles.find(({ kind }) => kind === "connection")?.message;
  if (!terms || !(detail || (noKey && keyed.value.has(connection)))) return undefined;
  return {
    lack: detail ? "Your computer lacks this thread’s connection" : "Your computer has no key for it",
    detail,
    terms,
  };
}

function Facts({ check: { bytes, underway, terminal } }: { check: MoveCheck }) {
  const facts = [
    `Its size is ${formatBytes(bytes)}.`,
    underway && "The step that is running ends first.",
    terminal && "Its terminal is closed.",
  ];
  return <p class="hint">{facts.filter(Boolean).join(" ")}</p>;
}

function useShown() {
  const shown = useRef(true);
  useEffect(
    () => () => {
      shown.current = false;
    },
    [],
  );
  return shown;
}
