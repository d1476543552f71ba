import { useState } from "preact/hooks";
import type { SavedScript, Schedule } from "../../../wasm/embed/api.gen";
import { inExtension } from "../host";
import { engine } from "../state/engine";
import { DialogForm, openDialog } from "../ui/dialog";
import { Segments, SelectField, TextField } from "../ui/fields";
import { Toggles } from "./toggles";
import { dayName, inUnits, type Unit, units, week } from "./words";

type Kind = "never" | "daily" | "interval";

const kinds: { id: Kind; name: string }[] = [
  { id: "never", name: "Never" },
  { id: "daily", name: "At a time" },
  { id: "interval", name: "At intervals" },
];
const unitChoices = (Object.keys(units) as Unit[]).map((id) => ({ id, name: `${id}s` }));

export function editSchedule(script: SavedScript): void {
  openDialog("Schedule", (close) => <ScheduleForm script={script} close={close} />);
}

function ScheduleForm({ script: { id, schedule: saved }, close }: { script: SavedScript; close(): void }) {
  const [savedAmount, savedUnit] = inUnits(saved?.every ?? units.hour);
  const [kind, setKind] = useState<Kind>(saved?.every ? "interval" : "daily");
  const [at, setAt] = useState(saved?.at ?? "09:00");
  const [days, setDays] = useState(saved?.days ?? week);
  const [amount, setAmount] = useState(String(savedAmount));
  const [unit, setUnit] = useState(savedUnit);
  const chosen = (): Schedule | undefined => {
    if (kind === "never") return undefined;
    if (kind === "daily") {
      if (days.length === 0 || !at.trim()) throw new Error("Give a time, and choose at least one day.");
      return { at, days };
    }
    const every = Math.round(Number(amount.replace(",", ".")) * units[unit]);
    if (!Number.isSafeInteger(every) || every < 1) throw new Error("Give the interval as a number, such as 30.");
    return every === saved?.every ? saved : { every };
  };
  const save = async () => engine.call("scripts.schedule", { script: id, schedule: chosen() });
  return (
    <DialogForm verb="Save" work={save} close={close}>
      <Segments label="Run by itself" value={kind} options={kinds} onChange={setKind} />
      {kind === "daily" && (
        <>
          <TextField
            label="Time"
            hint={inExtension ? undefined : "In the host’s time zone."}
            value={at}
            onInput={setAt}
          />
          <Toggles label="Days" options={week} nameOf={dayName} value={days} onChange={setDays} />
        </>
      )}
      {kind === "interval" && (
        <div class="interval">
          <TextField label="Every" value={amount} onInput={setAmount} />
          <SelectField label="Unit" value={unit} options={unitChoices} onChange={setUnit} />
        </div>
      )}
      {kind !== "never" && (
        <p class="hint">
          {inExtension ? "The browser must be open" : "The host must be running"} then. A run that cannot begin within
          15 minutes is reported as missed, and is not made up for.
        </p>
      )}
    </DialogForm>
  );
}
