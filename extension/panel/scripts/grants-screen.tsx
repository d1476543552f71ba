import { Pencil, Plus, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import type { HTTPGrant } from "../../../wasm/embed/api.gen";
import { whenUnlocked } from "../settings/unlock";
import { engine } from "../state/engine";
import { go } from "../state/route";
import { siteOf } from "../text/format";
import { ErrorNote } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { Page } from "../ui/screen";
import { useLive } from "./state";
import { Toggles } from "./toggles";

const allMethods = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

interface Saved {
  grant: HTTPGrant;
  hasSecret: boolean;
}

async function readGrants(): Promise<Saved[]> {
  const { grants } = await engine.call("grants.list", {});
  const { prefixes } = await engine.call("grants.listSecrets", {});
  return grants.map((grant) => ({ grant, hasSecret: prefixes.includes(grant.prefix) }));
}

export function GrantsScreen() {
  const { value: all, error } = useLive(readGrants, "grants", "vault");
  const add = () => openDialog("Add a grant", (close) => <GrantForm close={close} />);
  return (
    <Page title="HTTP grants" back={() => go({ screen: "settings" })}>
      <section>
        <div class="section-head">
          <h2>Scripts may call</h2>
          <Button look="quiet" icon={Plus} onClick={add}>
            Add grant
          </Button>
        </div>
        <ul class="group">
          {all?.map((saved) => (
            <GrantRow key={saved.grant.prefix} {...saved} />
          ))}
          {all?.length === 0 && <li class="setting hint">Nothing. A script can call only the URLs listed here.</li>}
        </ul>
        <ErrorNote text={error} />
      </section>
    </Page>
  );
}

function GrantRow(saved: Saved) {
  const { prefix, methods, header } = saved.grant;
  const edit = () => openDialog("Edit grant", (close) => <GrantForm saved={saved} close={close} />);
  const remove = () =>
    confirmDanger({
      title: "Remove this grant?",
      text: `Scripts will no longer reach ${prefix} by it.${header ? " Its secret is deleted." : ""}`,
      verb: "Remove",
      work: () => engine.call("grants.delete", { prefix }),
    });
  return (
    <li class="setting compact">
      <div class="grow script-link">
        <strong>{siteOf(prefix)}</strong>
        <span class="hint">{methods.join(", ")}</span>
        {header && (
          <span class={saved.hasSecret ? "hint" : "hint attention"}>
            {saved.hasSecret ? `Sends a secret in ${header}` : `Needs a secret for ${header}`}
          </span>
        )}
      </div>
      <IconButton icon={Pencil} label={`Edit ${prefix}`} onClick={edit} />
      <IconButton icon={Trash2} label={`Remove ${prefix}`} onClick={remove} />
    </li>
  );
}

function GrantForm({ saved, close }: { saved?: Saved; close(): void }) {
  const [prefix, setPrefix] = useState(saved?.grant.prefix ?? "");
  const [methods, setMethods] = useState(saved?.grant.methods ?? ["GET"]);
  const [header, setHeader] = useState(saved?.grant.header ?? "");
  const [secret, setSecret] = useState("");
  const save = async () => {
    const [named, given] = [header.trim() !== "", secret.trim() !== ""];
    if (given && !named) throw new Error("Name the header that carries the secret, such as Authorization.");
    if (named && !given && !saved?.hasSecret) throw new Error("Give the secret, or leave the header empty.");
    await engine.call("grants.put", { prefix, methods, header });
    if (given) await whenUnlocked(() => engine.call("grants.putSecret", { prefix, secret }));
  };
  return (
    <DialogForm verb={saved ? "Save" : "Allow"} work={save} close={close}>
      {saved ? (
        <p class="script-link">{prefix}</p>
      ) : (
        <TextField
          label="URL"
          placeholder="https://api.example.org/v1"
          hint="A script in any thread can call it and all below it, and send data there, without asking."
          value={prefix}
          onInput={setPrefix}
        />
      )}
      <Toggles label="Methods" options={allMethods} value={methods} onChange={setMethods} />
      <TextField label="Secret header (optional)" placeholder="Authorization" value={header} onInput={setHeader} />
      <TextField
        secret
        label="Secret"
        placeholder={saved?.hasSecret ? "Unchanged" : undefined}
        hint="The header’s whole value, such as “Bearer …”. Neither the model nor a script sees it."
        value={secret}
        onInput={setSecret}
      />
    </DialogForm>
  );
}
