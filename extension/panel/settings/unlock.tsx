import { useState } from "preact/hooks";
import { engine, kindOf } from "../state/engine";
import { Button } from "../ui/button";
import { awaitDialog, confirmDanger, DialogForm } from "../ui/dialog";
import { TextField } from "../ui/fields";

/** Asks for the passphrase. Returns whether the vault was unlocked. */
export function unlock(): Promise<boolean> {
  return awaitDialog("Unlock your keys", (close, succeeded) => <Unlock onUnlocked={succeeded} close={close} />);
}

/** Runs `work`, and if the vault was locked, once more after asking for the passphrase. A locked vault sends nothing. */
export async function whenUnlocked<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (kindOf(error) !== "locked") throw error;
    await unlock();
    return work();
  }
}

export function resetVault(then?: () => void): void {
  confirmDanger({
    title: "Reset the vault?",
    text: "Bobbin forgets the passphrase, every key and saved password, the secrets of HTTP grants and MCP servers, and your computer’s token. Your connections and threads stay, and you enter the rest again.",
    verb: "Forget them all",
    work: () => engine.call("vault.reset", {}).then(then),
  });
}

function Unlock({ onUnlocked, close }: { onUnlocked(): void; close(): void }) {
  const [passphrase, setPassphrase] = useState("");
  return (
    <DialogForm verb="Unlock" work={() => engine.call("vault.unlock", { passphrase }).then(onUnlocked)} close={close}>
      <TextField
        secret
        label="Passphrase"
        value={passphrase}
        hint="Keys and saved passwords stay unlocked until you lock them or close the browser."
        onInput={setPassphrase}
      />
      <div class="buttons">
        <Button class="link" onClick={() => resetVault(close)}>
          I forgot it
        </Button>
      </div>
    </DialogForm>
  );
}
