import { useSignal } from "@preact/signals";
import { Check, Copy, type IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon, Spinner } from "./icon";
import { attempt } from "./notices";

interface Common {
  onClick?: () => unknown;
  submit?: boolean;
  /** Unlike the attribute, this leaves the focus where it is. */
  disabled?: boolean;
  class?: string;
}

interface ButtonProps extends Common {
  children: ComponentChildren;
  look?: "primary" | "danger" | "quiet";
  icon?: IconNode;
  busy?: boolean;
}

export function Button({ children, look, icon, busy, ...common }: ButtonProps) {
  const disabled = common.disabled || busy || false;
  return (
    <button {...attributesOf({ ...common, disabled }, `button ${look ?? ""}`)}>
      {busy ? <Spinner /> : icon && <Icon of={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ icon, label, ...common }: Common & { icon: IconNode; label: string }) {
  return (
    <button {...attributesOf(common, "icon-button")} aria-label={label} title={label}>
      <Icon of={icon} />
    </button>
  );
}

const copiedMilliseconds = 1500;

export function CopyButton({ text, label }: { text: string; label: string }) {
  const copied = useSignal(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    copied.value = true;
    setTimeout(() => {
      copied.value = false;
    }, copiedMilliseconds);
  };
  return (
    <IconButton
      icon={copied.value ? Check : Copy}
      label={copied.value ? "Copied" : label}
      onClick={() => attempt(copy)}
    />
  );
}

function attributesOf({ onClick, submit, disabled, class: extra = "" }: Common, base: string) {
  return {
    type: submit ? ("submit" as const) : ("button" as const),
    class: `${base} ${extra}`,
    "aria-disabled": disabled || undefined,
    onClick(event: Event) {
      if (disabled) event.preventDefault();
      else onClick?.();
    },
  };
}
