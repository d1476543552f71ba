import type { Approval } from "../../../wasm/embed/api.gen";
import { settings } from "../state/overview";
import { RadioRows } from "../ui/fields";
import { changeSettings } from "./switches";

const modes: { id: Approval; name: string; hint: string }[] = [
  { id: "full", name: "Full", hint: "Never asks. A page that misleads the model can make it send, buy or delete." },
  {
    id: "auto",
    name: "Auto (default)",
    hint: "Asks before what looks like sending, buying, deleting or uploading, and before using a site you have not named.",
  },
  { id: "ask", name: "Ask", hint: "Asks before it opens a page, searches, clicks or types, but not before it reads." },
];

export function ApprovalModes() {
  return (
    <RadioRows
      label="Approval"
      value={settings.value?.approval ?? "auto"}
      options={modes}
      onChange={(approval) => changeSettings({ approval })}
    />
  );
}
