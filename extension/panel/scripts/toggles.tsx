interface Props {
  label: string;
  options: string[];
  nameOf?(option: string): string;
  value: string[];
  onChange(value: string[]): void;
}

/** Any number of a few short choices. */
export function Toggles({ label, options, nameOf = String, value, onChange }: Props) {
  const toggle = (toggled: string) =>
    onChange(options.filter((option) => value.includes(option) !== (option === toggled)));
  return (
    <fieldset>
      <legend>{label}</legend>
      <div class="toggles">
        {options.map((option) => (
          <label key={option}>
            <input type="checkbox" checked={value.includes(option)} onChange={() => toggle(option)} />
            {nameOf(option)}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
