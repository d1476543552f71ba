import { Plus } from "lucide";
import { inExtension } from "../host";
import { HostSection } from "../hosts/host-section";
import { addConnection, chooseModel } from "../setup/model-setup";
import { defaultModel, setDefaultModel } from "../state/models";
import { connections, settings } from "../state/overview";
import { goBack } from "../state/route";
import { Button } from "../ui/button";
import { Switch } from "../ui/fields";
import { lazy } from "../ui/lazy";
import { LinkRow } from "../ui/link";
import { Page } from "../ui/screen";
import { ApprovalModes } from "./approval";
import { ConnectionRow } from "./connections";
import { SearchEngineRow } from "./search-engine";
import { changeSettings, PageSwitches } from "./switches";
import { VaultRow } from "./vault";

const DeviceSection = lazy(async () => (await import("../../web/device")).DeviceSection);
const SandboxSection = lazy(async () => (await import("../../web/sandbox")).SandboxSection);

export function SettingsScreen() {
  return (
    <Page title="Settings" back={goBack}>
      <section>
        <div class="section-head">
          <h2>Connections</h2>
          <Button look="quiet" icon={Plus} onClick={() => addConnection(setDefaultModel)}>
            Add connection
          </Button>
        </div>
        <div class="group">
          {connections.value.map((connection) => (
            <ConnectionRow key={connection.id} connection={connection} />
          ))}
          <DefaultModel />
          <VaultRow />
        </div>
      </section>
      {inExtension ? (
        <>
          <section>
            <h2>Pages</h2>
            <div class="group">
              <PageSwitches />
              <SearchEngineRow />
              <LinkRow title="Sites" hint="Blocked sites, lasting approvals and passwords." to={{ screen: "sites" }} />
            </div>
          </section>
          <section>
            <h2>Approval</h2>
            <ApprovalModes />
          </section>
          <HostSection />
        </>
      ) : (
        <>
          <DeviceSection />
          <SandboxSection />
        </>
      )}
      <section>
        <h2>Scripts</h2>
        <div class="group">
          <LinkRow title="Saved scripts" hint="Run them again, or on a schedule." to={{ screen: "scripts" }} />
          <LinkRow title="HTTP grants" hint="The URLs that scripts may call." to={{ screen: "grants" }} />
        </div>
      </section>
      <section>
        <h2>Threads</h2>
        <div class="group">
          <LinkRow
            title="Instructions"
            hint="Standing instructions and saved prompts."
            to={{ screen: "instructions" }}
          />
          <LinkRow title="Packs" hint="Skills that teach the model a task, or add tools." to={{ screen: "packs" }} />
          <LinkRow title="MCP servers" hint="Tools of other apps and services." to={{ screen: "servers" }} />
          <LinkRow title="Spend" hint="What you have used, and limits." to={{ screen: "spend" }} />
          <LinkRow title="Storage" hint="Disk use, free space, and check for damage." to={{ screen: "storage" }} />
          <Switch
            label="Resend cut-off model requests"
            hint="Without asking, so you may pay for one twice. Page actions are never resent."
            on={settings.value?.resendUnknown ?? false}
            onChange={(resendUnknown) => changeSettings({ resendUnknown })}
          />
        </div>
      </section>
    </Page>
  );
}

function DefaultModel() {
  const model = defaultModel.value;
  if (connections.value.length === 0) return <p class="setting hint">No connections yet.</p>;
  return (
    <div class="setting">
      <div class="grow">
        <strong>Model for new threads</strong>
        <p class="hint">{model?.model ?? "None chosen"}</p>
      </div>
      <Button onClick={() => chooseModel("Model for new threads", model, setDefaultModel)}>Change</Button>
    </div>
  );
}
