import { MonitorOff } from "lucide";
import type { ThreadSummary } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { goToThread } from "../state/route";
import { type Way, Ways } from "../thread/ways";
import { Card } from "../ui/card";
import { DialogForm, openDialog } from "../ui/dialog";
import { Reason } from "./reason";
import { host } from "./state";
import { headlines, remedies } from "./trouble";

/** The banner of a thread that lives where this panel cannot use it now. */
export function OutOfReach({ thread }: { thread: ThreadSummary }) {
  const paired = host.value;
  const fork: Way = { label: "Fork the copy", run: async () => offerFork(thread) };
  if (thread.status === "moved") {
    const remedy = paired && remedies[paired.state];
    return (
      <Card title="This thread has moved" icon={MonitorOff} tone="warning">
        <p>
          It lives {paired ? "on a computer that this browser cannot reach" : "in a browser"}. This copy is from when it
          left, and can only be read.
        </p>
        <Ways ways={remedy ? [remedy, fork] : [fork]} />
      </Card>
    );
  }
  if (!paired) return null;
  const remedy = remedies[paired.state];
  return (
    <Card title={headlines[paired.state]} icon={MonitorOff} tone="warning">
      <p>
        <Reason text={paired.reason} />
      </p>
      <p class="hint">This thread lives there. If that computer is gone for good, fork the copy that stayed here.</p>
      <Ways key={paired.state} ways={remedy ? [remedy, fork] : [fork]} />
    </Card>
  );
}

function offerFork({ id, status }: ThreadSummary): void {
  const fork = async () => {
    const forked = await engine.call("threads.fork", { thread: id, ...(status !== "moved" && { sealed: true }) });
    goToThread(forked.id);
  };
  openDialog("Fork the copy?", (close) => (
    <DialogForm verb="Fork" work={fork} close={close}>
      <p>You get a new thread here, with the messages and files that this one had when it left.</p>
      <p class="hint">
        It lacks what has happened since. The thread that moved is not changed, and may still be running.
      </p>
    </DialogForm>
  ));
}
