import { Pencil, RotateCcw, ShieldOff } from "lucide";
import { useState } from "preact/hooks";
import { engine } from "../state/engine";
import { vault } from "../state/overview";
import { Button } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { Menu, type MenuItem } from "../ui/menu";
import { attempt } from "../ui/notices";
import { resetVault, unlock } from "./unlock";

export function VaultRow() {
  const state = vault.value?.state;
  if (state === "device") {
    return (
      <div class="setting">
        <div class="grow">
          <strong>No passphrase</strong>
          <p class="hint">
            Keys and saved passwords are encrypted, but whoever copies this browser’s profile can recover them.
          </p>
        </div>
        <Button onClick={() => askPassphrase(false)}>
          Set<span class="unseen"> a passphrase</span>
        </Button>
      </div>
    );
  }
  if (state !== "locked" && state !== "unlocked") return null;
  const locked = state === "locked";
  return (
    <div class="setting compact">
      <div class="grow">
        <strong role="status">{locked ? "Keys are locked" : "Keys are unlocked"}</strong>
        <p class="hint">{locked ? "No key or saved password can be used." : "Until the browser closes."}</p>
      </div>
      <Button onClick={locked ? unlock : () => attempt(() => engine.call("vault.lock", {}))}>
        {locked ? "Unlock" : "Lock"}
      </Button>
      <Menu label="Passphrase actions" items={items} />
    </div>
  );
}

function items(): MenuItem[] {
  const remove = () => openDialog("Remove the passphrase", (close) => <Remove close={close} />);
  return [
    { label: "Change passphrase", icon: Pencil, run: () => askPassphrase(true) },
    { label: "Remove passphrase", icon: ShieldOff, run: remove },
    { label: "Reset vault", icon: RotateCcw, danger: true, run: resetVault },
  ];
}

function askPassphrase(changing: boolean): void {
  const title = changing ? "Change the passphrase" : "Set a passphrase";
  openDialog(title, (close) => <NewPassphrase changing={changing} close={close} />);
}

function NewPassphrase({ changing, close }: { changing: boolean; close(): void }) {
  const [current, setCurrent] = useState("");
  const [passphrase, setPassphrase] = useState("");
  const [repeated, setRepeated] = useState("");
  const save = async () => {
    if (passphrase.trim().normalize() !== repeated.trim().normalize()) {
      throw new Error("The two new passphrases differ. Type them again.");
    }
    await engine.call("vault.setPassphrase", { passphrase, ...(current && { current }) });
  };
  return (
    <DialogForm verb="Save" work={save} close={close}>
      <p class="hint">
        Bobbin asks for it after each start of the browser. It guards your keys and saved passwords, not your threads.
        If you forget it, you enter them again.
      </p>
      {changing && <TextField secret label="Current passphrase" value={current} onInput={setCurrent} />}
      <TextField
        secret
        label="New passphrase"
        hint="At least 8 characters."
        value={passphrase}
        onInput={setPassphrase}
      />
      <TextField secret label="Repeat it" value={repeated} onInput={setRepeated} />
    </DialogForm>
  );
}

function Remove({ close }: { close(): void }) {
  const [passphrase, setPassphrase] = useState("");
  return (
    <DialogForm verb="Remove" work={() => engine.call("vault.removePassphrase", { passphrase })} close={close}>
      <p class="hint">
        Your keys and saved passwords stay, but whoever copies this browser’s profile can then recover them.
      </p>
      <TextField secret label="Passphrase" value={passphrase} onInput={setPassphrase} />
    </DialogForm>
  );
}
