import { ChevronRight, Plus } from "lucide";
import { chooseModel } from "../setup/model-dialog";
import { defaultModel, setDefaultModel } from "../state/models";
import { connections, settings } from "../state/overview";
import { goBack, hrefOf } from "../state/route";
import { Button } from "../ui/button";
import { Switch } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Page } from "../ui/screen";
import { addConnection, ConnectionRow } from "./connections";
import { changeSettings, PageSwitches } from "./switches";

export function SettingsScreen() {
  return (
    <Page title="Settings" back={goBack}>
      <section>
        <div class="section-head">
          <h2>Connections</h2>
          <Button look="quiet" icon={Plus} onClick={addConnection}>
            Add connection
          </Button>
        </div>
        <div class="group">
          {connections.value.map((connection) => (
            <ConnectionRow key={connection.id} connection={connection} />
          ))}
          <DefaultModel />
        </div>
      </section>
      <section>
        <h2>Pages</h2>
        <div class="group">
          <PageSwitches />
          <Switch
            label="Ask before every page action"
            hint="Each click and each piece of typing waits for your approval."
            on={settings.value?.approval === "ask"}
            onChange={(ask) => changeSettings({ approval: ask ? "ask" : "auto" })}
          />
        </div>
      </section>
      <section>
        <h2>Threads</h2>
        <div class="group">
          <Switch
            label="Resend cut-off model requests"
            hint="Without asking, so you may pay for one twice. Page actions are never resent."
            on={settings.value?.resendUnknown ?? false}
            onChange={(resendUnknown) => changeSettings({ resendUnknown })}
          />
          <a class="setting" href={hrefOf({ screen: "storage" })}>
            <div class="grow">
              <strong>Storage</strong>
              <p class="hint">See what each thread uses, free space, and check for damage.</p>
            </div>
            <Icon of={ChevronRight} />
          </a>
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
