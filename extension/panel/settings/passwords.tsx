import { Pencil, Plus, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import type { Secret } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { vault } from "../state/overview";
import { siteOf } from "../text/format";
import { ErrorNote } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { unlock, whenUnlocked } from "./unlock";

export function Passwords() {
  const listed = useAnswer(() => engine.call("secrets.list", {}), [vault.value]);
  const secrets = listed.value?.secrets;
  const add = () => openDialog("Save a password", (close) => <PasswordForm close={close} />);
  return (
    <section>
      <div class="section-head">
        <h2>Saved passwords</h2>
        <Button look="quiet" icon={Plus} onClick={add}>
          Add password
        </Button>
      </div>
      <ul class="group">
        {vault.value?.state === "locked" && (
          <li class="setting">
            <div class="grow">
              <strong>Passwords are locked</strong>
              <p class="hint">Bobbin cannot type them, or read their sites.</p>
            </div>
            <Button onClick={unlock}>Unlock</Button>
          </li>
        )}
        {secrets?.map((secret) => (
          <PasswordRow key={`${secret.origin} ${secret.name}`} saved={secret} />
        ))}
        {secrets?.length === 0 && (
          <li class="setting hint">None. Bobbin can sign in with a saved password, which the model never sees.</li>
        )}
      </ul>
      <ErrorNote text={listed.error} />
    </section>
  );
}

function PasswordRow({ saved }: { saved: Secret }) {
  const title = `“${saved.name}” for ${siteOf(saved.origin)}`;
  const replace = () => openDialog(`Replace ${title}`, (close) => <PasswordForm saved={saved} close={close} />);
  const forget = () =>
    confirmDanger({
      title: "Forget this password?",
      text: `Bobbin will no longer be able to type ${title}.`,
      verb: "Forget password",
      work: () => engine.call("secrets.delete", saved),
    });
  return (
    <li class="setting compact">
      <div class="grow">
        <strong>{siteOf(saved.origin)}</strong>
        <p class="hint">{saved.name}</p>
      </div>
      <IconButton icon={Pencil} label={`Replace ${title}`} onClick={replace} />
      <IconButton icon={Trash2} label={`Forget ${title}`} onClick={forget} />
    </li>
  );
}

function PasswordForm({ saved, close }: { saved?: Secret; close(): void }) {
  const [origin, setOrigin] = useState(saved?.origin ?? "");
  const [name, setName] = useState(saved?.name ?? "");
  const [secret, setSecret] = useState("");
  const save = () => whenUnlocked(() => engine.call("secrets.put", { origin, name, secret }));
  return (
    <DialogForm verb="Save" work={save} close={close}>
      {!saved && (
        <>
          <TextField
            label="Sign-in page"
            placeholder="https://example.org/login"
            hint="Bobbin types the password only on exactly this site, not on its subdomains."
            value={origin}
            onInput={setOrigin}
          />
          <TextField
            label="Name"
            placeholder="Work account"
            hint="The model sees this name, and never the password."
            value={name}
            onInput={setName}
          />
        </>
      )}
      <TextField secret label="Password" hint="It is never shown again." value={secret} onInput={setSecret} />
    </DialogForm>
  );
}
