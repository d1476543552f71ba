import { useLayoutEffect, useRef } from "preact/hooks";
import type { Draft } from "../state/draft";
import { ErrorNote } from "../ui/action";

interface Props {
  draft: Draft;
  label: string;
  placeholder?: string;
  onEnter(): void;
  onEscape?: () => void;
}

// Safari ends a composition before it reports the Enter that ended it.
const composingKeyCode = 229;

export function DraftBox({ draft, label, placeholder, onEnter, onEscape }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <textarea
      ref={box}
      dir="auto"
      aria-label={label}
      placeholder={placeholder}
      value={draft.text.value}
      onInput={(event) => draft.set(event.currentTarget.value)}
      onPaste={(event) => {
        // Cells that are copied from a spreadsheet come with a picture of themselves.
        if (!event.clipboardData) return;
        const { files, types } = event.clipboardData;
        if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
        event.preventDefault();
        draft.attach([...files]);
      }}
      onKeyDown={(event) => {
        if (event.isComposing || event.keyCode === composingKeyCode) return;
        if (event.key === "Escape") onEscape?.();
        if (event.key !== "Enter" || event.shiftKey) return;
        event.preventDefault();
        onEnter();
      }}
    />
  );
}

export function DraftNotes({ draft }: { draft: Draft }) {
  const unsaved = "This text is too long to keep if the panel closes. Send it or copy it first.";
  return <ErrorNote text={draft.error.value ?? (draft.unsaved.value ? unsaved : undefined)} />;
}

/** For when a button that had the focus goes away. */
export function focusComposer(): void {
  document.querySelector<HTMLElement>(".composer-dock textarea")?.focus();
}
