import { useLayoutEffect, useRef } from "preact/hooks";
import type { Assist } from "../composer/suggestions";
import type { Draft } from "../state/draft";
import { transferred } from "../transfer/pick";
import { ErrorNote } from "../ui/action";
import { Button } from "../ui/button";

interface Props {
  draft: Draft;
  label: string;
  placeholder?: string;
  onEnter(): void;
  onEscape?: () => void;
  assist?: Assist;
  /** Returns whether it has used the key. */
  onKey?: (event: KeyboardEvent) => boolean;
}

// Safari ends a composition before it reports the Enter that ended it.
const composingKeyCode = 229;

/** A keyboard on the screen would cover what the user came to read, and has only Enter for a new line. */
const touch = matchMedia("(pointer: coarse)");

export function DraftBox({ draft, label, placeholder, onEnter, onEscape, assist, onKey }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!touch.matches) box.current?.focus();
  }, []);
  return (
    <textarea
      ref={box}
      dir="auto"
      aria-label={label}
      placeholder={placeholder}
      value={draft.text.value}
      {...assist?.attributes}
      onInput={({ currentTarget }) => {
        draft.set(currentTarget.value);
        assist?.look(currentTarget);
      }}
      onClick={assist?.close}
      onBlur={assist?.close}
      onPaste={(event) => {
        // Cells that are copied from a spreadsheet come with a picture of themselves.
        if (!event.clipboardData) return;
        const { files, types } = event.clipboardData;
        if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
        event.preventDefault();
        void draft.gather("Reading the files", transferred(event.clipboardData));
      }}
      onKeyDown={(event) => {
        if (event.isComposing || event.keyCode === composingKeyCode) return;
        if (assist?.onKey(event) || onKey?.(event)) return event.preventDefault();
        if (/^(Arrow|Home|End|Page)/.test(event.key)) assist?.close();
        if (event.key === "Escape") onEscape?.();
        if (event.key !== "Enter" || event.shiftKey || (touch.matches && !event.ctrlKey && !event.metaKey)) return;
        event.preventDefault();
        onEnter();
      }}
    />
  );
}

export function DraftNotes({ draft }: { draft: Draft }) {
  const [unsaved, progress] = [draft.unsaved.value, draft.progress.value];
  const warning = unsaved && `${unsaved} is too large to keep if the panel closes. Send it first.`;
  return (
    <>
      <ErrorNote text={draft.error.value ?? warning} />
      {progress && (
        <div class="row hint draft-progress">
          <span class="one-line">{progress.label}</span>
          <progress aria-label={progress.label} value={progress.fraction} />
          {progress.cancel && (
            <Button look="quiet" onClick={progress.cancel}>
              Cancel
            </Button>
          )}
        </div>
      )}
    </>
  );
}

/** For when a button that had the focus goes away. Returns the box, if the screen has one. */
export function focusComposer(): HTMLTextAreaElement | null {
  const box = document.querySelector<HTMLTextAreaElement>(".composer-dock textarea");
  box?.focus();
  return box;
}
