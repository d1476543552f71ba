import { Plus } from "lucide";
import { useState } from "preact/hooks";
import type { Sandbox, SandboxChange } from "../../wasm/embed/api.gen";
import { engine } from "../panel/state/engine";
import { ErrorNote, useAction } from "../panel/ui/action";
import { useAnswer } from "../panel/ui/answer";
import { Button } from "../panel/ui/button";
import { DialogForm, openDialog } from "../panel/ui/dialog";
import { Switch, TextField } from "../panel/ui/fields";

type Change = (change: SandboxChange) => Promise<void>;

/** What the host's commands may reach. */
export function SandboxSection() {
  const asked = useAnswer(() => engine.call("sandbox.get", {}), []);
  const [changed, setChanged] = useState<Sandbox>();
  const sandbox = changed ?? asked.value;
  return (
    <section>
      <h2>Sandbox</h2>
      {sandbox?.missing ? (
        <div class="group">
          <p class="setting hint">There is no sandbox, because {sandbox.missing}. Bobbin asks before each command.</p>
        </div>
      ) : (
        sandbox && <Grants sandbox={sandbox} change={(change) => engine.call("sandbox.set", change).then(setChanged)} />
      )}
      <ErrorNote text={asked.error} />
    </section>
  );
}

function Grants({ sandbox, change }: { sandbox: Sandbox; change: Change }) {
  const action = useAction();
  const grant = () => openDialog("Grant a folder", (close) => <FolderForm change={change} close={close} />);
  const limit = () => openDialog("Limits", (close) => <LimitsForm sandbox={sandbox} change={change} close={close} />);
  return (
    <>
      <div class="group">
        <Switch
          label="Network"
          hint="New commands reach the internet and this computer’s own servers, and can send a thread’s files there."
          on={sandbox.network}
          onChange={(network) => action.run(() => change({ network }))}
        />
        <div class="setting">
          <div class="grow">
            <strong>Toolchain folders</strong>
            <p class="hint">Commands can read them, and run their programs.</p>
          </div>
          <Button icon={Plus} onClick={grant}>
            Grant<span class="unseen"> a folder</span>
          </Button>
        </div>
        {sandbox.folders.map((folder) => (
          <div class="setting" key={folder}>
            <code class="grow granted-folder">{folder}</code>
            <Button look="quiet" onClick={() => action.run(() => change({ revoke: [folder] }))}>
              Revoke<span class="unseen"> {folder}</span>
            </Button>
          </div>
        ))}
        <div class="setting">
          <div class="grow">
            <strong>Limits</strong>
            <p class="hint">
              {sandbox.memoryMiB.toLocaleString()} MiB and {sandbox.processes.toLocaleString()} processes for a command.
            </p>
          </div>
          <Button onClick={limit}>
            Change<span class="unseen"> the limits</span>
          </Button>
        </div>
      </div>
      <ErrorNote text={action.error} />
    </>
  );
}

function FolderForm({ change, close }: { change: Change; close(): void }) {
  const [folder, setFolder] = useState("");
  return (
    <DialogForm verb="Grant" work={() => change({ grant: [folder] })} close={close}>
      <TextField
        label="Folder on the host"
        placeholder="~/.nvm/versions/node/v22.0.0"
        hint="Every thread can read all that is in it, so it must hold no key or password."
        value={folder}
        onInput={setFolder}
      />
    </DialogForm>
  );
}

function LimitsForm({ sandbox, change, close }: { sandbox: Sandbox; change: Change; close(): void }) {
  const [memory, setMemory] = useState(String(sandbox.memoryMiB));
  const [processes, setProcesses] = useState(String(sandbox.processes));
  const save = async () => change({ memoryMiB: wholeNumber(memory), processes: wholeNumber(processes) });
  return (
    <DialogForm verb="Save" work={save} close={close}>
      <p class="hint">A command that takes more is ended, and its changes are kept aside.</p>
      <TextField label="Memory in MiB" value={memory} onInput={setMemory} />
      <TextField label="Processes and threads" value={processes} onInput={setProcesses} />
    </DialogForm>
  );
}

function wholeNumber(typed: string): number {
  const digits = typed.trim().replace(/[\s,.](?=\d{3}\b)/g, "");
  if (!/^\d{1,9}$/.test(digits)) throw new Error("Give each limit as a whole number.");
  return Number(digits);
}
