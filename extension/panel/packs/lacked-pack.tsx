import type { Place } from "../../../wasm/embed/api.gen";
import { host } from "../hosts/state";
import { engine } from "../state/engine";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { downloadPack } from "./offer";

/** A move takes a pack's state along, and never the pack. */
export function LackedPack({ pack, to, checkAgain }: { pack: string; to: Place; checkAgain(): void }) {
  const action = useAction();
  const mayCopy = host.value?.scope === "full";
  const copy = () => action.run(() => engine.call("hosts.copyPack", { pack }).then(checkAgain));
  return (
    <div class="group">
      <div class="stack tight host-settings">
        <strong>
          {to === "host" ? "Your computer" : "This browser"} lacks the pack {pack}, or this version of it
        </strong>
        <p class="hint">
          The thread can move, and keeps the pack’s state.{" "}
          {to === "browser" &&
            `To use it here, run “bobbin pack export ${pack} ${pack}.zip”, and add that in Settings.`}
          {to === "host" && !mayCopy && `To use it there, download it and run “bobbin pack install ${pack}.zip”.`}
          {to === "host" && mayCopy && "A copy is installed for every thread there."}
        </p>
        {to === "host" && (
          <div class="buttons">
            <Button busy={Boolean(action.busy)} onClick={mayCopy ? copy : () => downloadPack(pack)}>
              {mayCopy ? "Copy the pack" : "Download the pack"}
            </Button>
          </div>
        )}
        <ErrorNote text={action.error} />
      </div>
    </div>
  );
}
