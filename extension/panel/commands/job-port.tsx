import { useState } from "preact/hooks";
import type { Job } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { WebLink } from "../ui/link";

interface Props {
  thread: string;
  job: Job;
}

/** The way to the server of a job that runs in a sandbox. */
export function JobPort({ thread, job }: Props) {
  const action = useAction();
  if (job.isolation !== "sandbox") return null;
  const open = () => openDialog("Open a port", (close) => <PortForm thread={thread} job={job} close={close} />);
  const shut = () => action.run(() => engine.call("jobs.forward", { thread, job: job.id, port: 0 }));
  return (
    <div class="job-port">
      {job.forward && <WebLink href={job.forward.url}>Port {job.forward.port}</WebLink>}
      <Button class="link" busy={Boolean(action.busy)} onClick={job.forward ? shut : open}>
        {job.forward ? "Close the port" : "Open a port"}
        <span class="unseen"> of job {job.id}</span>
      </Button>
      <ErrorNote text={action.error} />
    </div>
  );
}

function PortForm({ thread, job, close }: Props & { close(): void }) {
  const [typed, setTyped] = useState("");
  const forward = async () => {
    // A server prints its whole address, and that is what gets pasted.
    const port = Number(/^(?:.*:)?(\d{1,5})(?:\/.*)?$/.exec(typed.trim())?.[1]);
    if (!port) throw new Error("Give the number of the port, such as 3000.");
    await engine.call("jobs.forward", { thread, job: job.id, port });
  };
  return (
    <DialogForm verb="Open" work={forward} close={close}>
      <p class="hint">
        You get a link to the job’s server. It works on the computer that runs the job, until the job ends. Unlike a
        preview, its pages can reach the internet.
      </p>
      <TextField label="Port" placeholder="3000" value={typed} onInput={setTyped} />
    </DialogForm>
  );
}
