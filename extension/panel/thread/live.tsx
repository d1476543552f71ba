import { Hourglass } from "lucide";
import { useEffect, useState } from "preact/hooks";
import { type Activity, limits } from "../../../wasm/embed/api.gen";
import type { OpenThread } from "../state/open-thread";
import { Card } from "../ui/card";
import { Elapsed } from "../ui/elapsed";
import { Spinner } from "../ui/icon";
import { Reasoning } from "./reasoning";
import { StreamingMarkdown } from "./streaming-markdown";

/** What a running thread is doing now. A running tool shows in its own step. */
export function Live({ open }: { open: OpenThread }) {
  const state = open.state.value;
  const activity = state?.activity;
  if (state?.status !== "running" || state.problem || activity?.kind === "tool") return null;
  if (activity?.kind === "wait") return <RefusalWait activity={activity} />;
  if (activity?.kind === "folder") return <Busy text="Catching up with the folder" />;
  if (activity?.kind === "pack") return <Busy text="Waiting for a pack" />;
  if (activity?.kind === "summary") return <Busy text="Summarising earlier messages to make room" />;
  const stream = open.stream.value;
  return (
    <div class="entry reply streaming" aria-busy="true">
      <Reasoning text={stream?.reasoning ?? ""} />
      {stream?.text && <StreamingMarkdown key={stream.attempt} text={stream.text} tail={stream.tail} />}
      <Busy text={stream?.text ? "Writing" : "Thinking"} rate={stream?.rate} />
    </div>
  );
}

function Busy({ text, rate }: { text: string; rate?: number | undefined }) {
  return (
    <p class="activity">
      <Spinner />
      {text}
      {rate ? <span class="amount">· {rate} tokens/s</span> : <Elapsed />}
    </p>
  );
}

function RefusalWait({ activity }: { activity: Activity }) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.ceil(((activity.until ?? 0) - Date.now()) / 1000);
  return (
    <Card title="The provider refused for now" icon={Hourglass}>
      <p>{activity.reason}</p>
      <p class="hint" role="timer">
        Trying again {seconds > 0 ? `in ${seconds} s` : "now"} · wait {activity.wait} of {limits.refusalWaits}
      </p>
    </Card>
  );
}
