// What a thread offers when its turn cannot go on without the user.

import { CircleAlert, CircleHelp, CirclePause, Hand, Lock, Unplug, Wallet } from "lucide";
import { Fragment } from "preact";
import type { Effort, Question, Thread } from "../../../wasm/embed/api.gen";
import { overrideModel } from "../models/override";
import { unlock } from "../settings/unlock";
import { editConnection } from "../setup/edit-connection";
import { chooseModel } from "../setup/model-setup";
import { changeLimits } from "../spend/limits";
import { engine } from "../state/engine";
import { connections, settings, vault } from "../state/overview";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { focusComposer } from "./draft-box";
import { Scrolling } from "./markdown";
import { takeBack } from "./queue";

interface Way {
  label: string;
  means?: string;
  primary?: boolean;
  run(): Promise<unknown>;
}

const modelsOwnEffort = "" as Effort;

export function changeModel(thread: Thread): void {
  chooseModel("Model for this thread", thread, (choice) =>
    engine.call("threads.update", { thread: thread.id, effort: modelsOwnEffort, ...choice }),
  );
}

export function TurnCard({ thread }: { thread: Thread }) {
  const lost = settings.value && !connections.value.some(({ id }) => id === thread.connection);
  if (lost && thread.status !== "running") return <NeedsModel thread={thread} />;
  if (thread.problem?.kind === "corrupt") return null;
  if (thread.cause === "locked" && thread.status === "failed") return <Locked thread={thread} />;
  if (thread.cause === "spend" && thread.status !== "running") return <AtLimit thread={thread} />;
  switch (thread.status) {
    case "waiting":
      return thread.question && <Asking thread={thread.id} question={thread.question} />;
    case "interrupted":
      return <Interrupted thread={thread} />;
    case "failed":
      return <Failed thread={thread} />;
    case "stopped":
      return <Stopped thread={thread} />;
    default:
      return null;
  }
}

function NeedsModel({ thread }: { thread: Thread }) {
  return (
    <Card title="This thread needs a model" icon={Unplug} tone="accent">
      <p>It used {thread.model}, through a connection that this browser does not have.</p>
      <div class="buttons">
        <Button look="primary" onClick={() => changeModel(thread)}>
          Choose a model
        </Button>
      </div>
    </Card>
  );
}

function Asking({ thread, question }: { thread: string; question: Question }) {
  const isSwitch = question.kind === "switch";
  const answer = (allow: boolean) => () => engine.call("turn.answer", { thread, question: question.id, allow });
  const ways = [
    { label: isSwitch ? "Turn on and continue" : "Allow", primary: true, run: answer(true) },
    { label: isSwitch ? "Not now" : "Don’t allow", run: answer(false) },
  ];
  return (
    <Card title={isSwitch ? "Bobbin needs access" : "Allow this?"} icon={Hand} tone="accent">
      <p>{question.text}</p>
      {question.detail && <Scrolling text={question.detail} />}
      {isSwitch && <p class="hint">It stays on for all threads until you turn it off in Settings.</p>}
      <Ways ways={ways} />
    </Card>
  );
}

function Interrupted({ thread }: { thread: Thread }) {
  const { unknown } = thread;
  const params = { thread: thread.id, ...(unknown && { attempt: unknown.attempt }) };
  const retry: Way = {
    label: "Retry",
    means: unknown?.tool
      ? "Runs the step again. If it did happen, it happens twice."
      : "Sends the request again. You may pay for both.",
    primary: !unknown?.tool,
    run: () => engine.call("turn.retry", params),
  };
  const goOn: Way = {
    label: "Continue",
    means: unknown?.tool
      ? "Repeats nothing. The model is told that the outcome is unknown."
      : "Goes on from the last finished step. No tool is repeated.",
    primary: Boolean(unknown?.tool),
    run: () => engine.call("turn.continue", params),
  };
  return (
    <Card title="Interrupted" icon={CircleHelp} tone="warning">
      <p>{thread.reason}</p>
      <Ways ways={[retry, goOn, ...takeBackWay(thread)]} />
    </Card>
  );
}

function Failed({ thread }: { thread: Thread }) {
  const connection = connections.value.find(({ id }) => id === thread.connection);
  const retry: Way = {
    label: "Retry",
    means: "Sends the request again.",
    primary: true,
    run: () => engine.call("turn.retry", { thread: thread.id }),
  };
  return (
    <Card title="The turn failed" icon={CircleAlert} tone="danger">
      <p>{thread.reason}</p>
      <Ways ways={[retry, ...takeBackWay(thread)]} />
      <div class="buttons">
        {connection && (
          <Button class="link" onClick={() => editConnection(connection, thread.model)}>
            Connection settings
          </Button>
        )}
        <Button class="link" onClick={() => changeModel(thread)}>
          Change model
        </Button>
      </div>
    </Card>
  );
}

function Locked({ thread }: { thread: Thread }) {
  const locked = vault.value?.state === "locked";
  const retry: Way = {
    label: locked ? "Unlock and retry" : "Retry",
    primary: true,
    run: async () => (!locked || (await unlock())) && engine.call("turn.retry", { thread: thread.id }),
  };
  return (
    <Card title={locked ? "Your keys are locked" : "Your keys were locked"} icon={Lock} tone="accent">
      <p>The request needs a key, so nothing was sent.</p>
      <Ways ways={[retry]} />
    </Card>
  );
}

function AtLimit({ thread }: { thread: Thread }) {
  const goOn = () => engine.call("turn.continue", { thread: thread.id });
  const raise: Way = {
    label: "Change limits",
    primary: true,
    run: async () => (await changeLimits(thread, "Save and continue")) && goOn(),
  };
  return (
    <Card title="Paused by a spending limit" icon={Wallet} tone="warning">
      <p>{thread.reason}</p>
      <Ways ways={[raise, { label: "Continue", run: goOn }]} />
      <div class="buttons">
        <Button class="link" onClick={() => overrideModel(thread)}>
          Set the model’s price
        </Button>
        <Button class="link" onClick={() => changeModel(thread)}>
          Change model
        </Button>
      </div>
    </Card>
  );
}

function Stopped({ thread }: { thread: Thread }) {
  const goOn: Way = {
    label: "Continue",
    means: "Goes on from here.",
    primary: true,
    run: () => engine.call("turn.continue", { thread: thread.id }),
  };
  return (
    <Card title="Stopped" icon={CirclePause}>
      {thread.reason && <p>{thread.reason}</p>}
      <Ways ways={[goOn, ...takeBackWay(thread)]} />
    </Card>
  );
}

// While messages are queued, turn.takeBack withdraws those, and each has its own button.
function takeBackWay(thread: Thread): Way[] {
  if (thread.queue.length > 0) return [];
  const means = "Returns your message and rewinds this turn, files too.";
  return [{ label: "Take back", means, run: () => takeBack(thread.id) }];
}

function Ways({ ways }: { ways: Way[] }) {
  const action = useAction();
  return (
    <>
      <div class={ways.some((way) => way.means) ? "ways" : "buttons"}>
        {ways.map(({ label, means, primary, run }) => (
          <Fragment key={label}>
            <Button
              {...(primary && { look: "primary" })}
              disabled={Boolean(action.busy)}
              onClick={() => action.run(() => run().then(focusComposer))}
            >
              {label}
            </Button>
            {means && <p class="hint">{means}</p>}
          </Fragment>
        ))}
      </div>
      <ErrorNote text={action.error} />
    </>
  );
}
