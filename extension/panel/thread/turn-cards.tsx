// What a thread offers when its turn cannot go on without the user.

import { CircleAlert, CircleHelp, CirclePause, Lock, Unplug, Wallet } from "lucide";
import type { Effort, Thread } from "../../../wasm/embed/api.gen";
import { FolderFailed } from "../folder";
import { inExtension } from "../host";
import { offerCopy, withConnection } from "../hosts";
import { overrideModel } from "../models/override";
import { unlock } from "../settings/unlock";
import { editConnection } from "../setup/edit-connection";
import { chooseModel } from "../setup/model-setup";
import { changeLimits } from "../spend/limits";
import { engine } from "../state/engine";
import { connections, settings, vault } from "../state/overview";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { QuestionCard } from "./question";
import { takeBack } from "./queue";
import { type Way, Ways } from "./ways";

const modelsOwnEffort = "" as Effort;

export function changeModel(thread: Thread): void {
  chooseModel("Model for this thread", thread, (choice) =>
    withConnection(thread, choice.connection, () =>
      engine.call("threads.update", { thread: thread.id, effort: modelsOwnEffort, ...choice }),
    ),
  );
}

export function TurnCard({ thread }: { thread: Thread }) {
  if (thread.ended) return null;
  // The other agent is told how its call ended, and decides what comes next.
  if (thread.agent?.drives) return thread.question && <QuestionCard thread={thread.id} question={thread.question} />;
  const lost =
    settings.value &&
    !thread.place &&
    thread.status !== "moved" &&
    !connections.value.some(({ id }) => id === thread.connection);
  if (lost && thread.status !== "running") return <NeedsModel thread={thread} />;
  if (thread.problem?.kind === "corrupt") return null;
  if (thread.cause === "locked" && thread.status === "failed") return <Locked thread={thread} />;
  if (thread.cause === "folder" && thread.status === "failed") return <FolderFailed thread={thread} />;
  if (thread.cause === "applied" && thread.folder) return null; // The folder's bar asks.
  if (thread.cause === "spend" && thread.status !== "running") return <AtLimit thread={thread} />;
  switch (thread.status) {
    case "waiting":
      return thread.question && <QuestionCard thread={thread.id} question={thread.question} />;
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
      <p>
        {thread.model
          ? `It used ${thread.model}, through a connection that ${inExtension ? "this browser" : "the host"} does not have.`
          : "Its files and its terminal work without one."}
      </p>
      <div class="buttons">
        <Button look="primary" onClick={() => changeModel(thread)}>
          Choose a model
        </Button>
      </div>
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
      ? `Repeats nothing. The model is told ${unknown.noRetry ? "which of the script’s calls were done" : "that the outcome is unknown"}.`
      : "Goes on from the last finished step. No tool is repeated.",
    primary: Boolean(unknown?.tool),
    run: () => engine.call("turn.continue", params),
  };
  return (
    <Card title="Interrupted" icon={CircleHelp} tone="warning">
      <p>{thread.reason}</p>
      <Ways ways={[...(unknown?.noRetry ? [] : [retry]), goOn, ...takeBackWay(thread)]} />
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
        {connection && thread.place === "host" && (
          <Button class="link" onClick={() => offerCopy(connection.id)}>
            Copy it to your computer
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
  if (thread.queue.length > 0 || thread.parent) return [];
  const means = "Returns your message and rewinds this turn, files too.";
  return [{ label: "Take back", means, run: () => takeBack(thread.id) }];
}
