import { Plus, X } from "lucide";
import { useState } from "preact/hooks";
import type { Grant } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { settings } from "../state/overview";
import { go } from "../state/route";
import { siteOf } from "../text/format";
import { describeGrant, grantWords } from "../text/grants";
import { Button, IconButton } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import { attempt } from "../ui/notices";
import { Page } from "../ui/screen";
import { Passwords } from "./passwords";

export function SitesScreen() {
  return (
    <Page title="Sites" back={() => go({ screen: "settings" })}>
      <Blocked sites={settings.value?.blocked ?? []} />
      <Grants grants={settings.value?.grants ?? []} />
      <Passwords />
    </Page>
  );
}

function Blocked({ sites }: { sites: string[] }) {
  const block = () => openDialog("Block a site", (close) => <BlockForm close={close} />);
  const unblock = (site: string) => attempt(() => engine.call("sites.unblock", { site }));
  return (
    <section>
      <div class="section-head">
        <h2>Blocked</h2>
        <Button look="quiet" icon={Plus} onClick={block}>
          Block a site
        </Button>
      </div>
      <ul class="group">
        {sites.toSorted().map((site) => (
          <li key={site} class="setting compact">
            <strong class="grow">{site}</strong>
            <IconButton icon={X} label={`Unblock ${site}`} onClick={() => unblock(site)} />
          </li>
        ))}
        {sites.length === 0 && <li class="setting hint">None. Bobbin neither reads nor acts on a blocked site.</li>}
      </ul>
    </section>
  );
}

function BlockForm({ close }: { close(): void }) {
  const [site, setSite] = useState("");
  return (
    <DialogForm verb="Block" work={() => engine.call("sites.block", { site })} close={close}>
      <TextField
        label="Site"
        placeholder="example.org"
        hint="Bobbin will not open, read or act on it or its subdomains, even under Full."
        value={site}
        onInput={setSite}
      />
    </DialogForm>
  );
}

function Grants({ grants }: { grants: Grant[] }) {
  const revoke = (grant: Grant) => attempt(() => engine.call("sites.revoke", grant));
  return (
    <section>
      <h2>Always allowed</h2>
      <ul class="group">
        {grants
          .toSorted((a, b) => siteOf(a.origin).localeCompare(siteOf(b.origin)))
          .map((grant) => (
            <li key={describeGrant(grant)} class="setting compact">
              <div class="grow">
                <strong>{siteOf(grant.origin)}</strong>
                <p class="hint">Allows {grantWords[grant.kind]}</p>
              </div>
              <IconButton icon={X} label={`Revoke ${describeGrant(grant)}`} onClick={() => revoke(grant)} />
            </li>
          ))}
        {grants.length === 0 && (
          <li class="setting hint">Nothing. What you answer with “Always allow” appears here.</li>
        )}
      </ul>
    </section>
  );
}
