import { LogOut } from "lucide";
import { useState } from "preact/hooks";
import { ErrorNote, useAction } from "../panel/ui/action";
import { Button } from "../panel/ui/button";
import { confirmDanger } from "../panel/ui/dialog";
import { Switch } from "../panel/ui/fields";
import { type Notifying, notifying, setNotifying } from "./notifications";
import { signOut } from "./session";

/** The settings that only the web app has. */
export function DeviceSection() {
  const [when, setWhen] = useState(notifying);
  const action = useAction();
  const choose = (wanted: Notifying) => action.run(() => setNotifying(wanted).then(() => setWhen(wanted)));
  const leave = () =>
    confirmDanger({
      title: "Sign out",
      text: "The threads stay on the host. This device’s unsent drafts are deleted, and it will need a new pairing code.",
      verb: "Sign out",
      work: signOut,
    });
  return (
    <section>
      <h2>This device</h2>
      <div class="group">
        <Switch
          label="Notifications"
          hint="When a turn ends, or needs your answer, out of your sight."
          on={when !== "off"}
          onChange={(on) => choose(on ? "open" : "off")}
        />
        {when !== "off" && (
          <Switch
            label="Also while the app is closed"
            hint="A phone needs this. The host sends them, encrypted, through your browser’s push service."
            on={when === "always"}
            onChange={(on) => choose(on ? "always" : "open")}
          />
        )}
        <div class="setting">
          <div class="grow">
            <strong>Signed in</strong>
            <p class="hint">{location.host}</p>
          </div>
          <Button icon={LogOut} onClick={leave}>
            Sign out
          </Button>
        </div>
      </div>
      <ErrorNote text={action.error} />
    </section>
  );
}
