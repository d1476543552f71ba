import type { SettingsChange } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { settings } from "../state/overview";
import { Switch } from "../ui/fields";
import { attempt } from "../ui/notices";

export function changeSettings(change: SettingsChange): Promise<void> {
  return attempt(() => engine.call("settings.set", change));
}

export function PageSwitches() {
  return (
    <>
      <Switch
        label="Read pages"
        hint="See your tabs, and open its own. What it reads goes to the model."
        on={settings.value?.pageRead ?? false}
        onChange={(pageRead) => changeSettings({ pageRead })}
      />
      <Switch
        label="Act on pages"
        hint="Click and type for you, also where you are signed in."
        on={settings.value?.pageAct ?? false}
        onChange={(pageAct) => changeSettings({ pageAct })}
      />
    </>
  );
}
