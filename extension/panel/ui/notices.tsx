import { signal } from "@preact/signals";
import { X } from "lucide";
import { type ComponentChildren, Fragment } from "preact";
import { messageOf } from "../state/engine";
import { Icon, Spinner } from "./icon";

export type Tone = "plain" | "warning" | "danger";

const plainMilliseconds = 5000;
const offerMilliseconds = 12_000;
const patienceMilliseconds = 400;
const notices = signal<{ id: number; content: ComponentChildren }[]>([]);
let lastId = 0;

/** Shows something above the screen, until the returned function is called. */
export function showNotice(content: ComponentChildren): () => void {
  const id = ++lastId;
  notices.value = [...notices.value, { id, content }];
  return () => {
    notices.value = notices.value.filter((notice) => notice.id !== id);
  };
}

/** Says one thing. A warning or an error stays until the user dismisses it. */
export function tell(text: string, tone: Tone = "plain"): void {
  const dismiss = showNotice(
    <div class={`notice ${tone}`}>
      <span class="grow">{text}</span>
      <button type="button" class="icon-button" aria-label="Dismiss" onClick={() => dismiss()}>
        <Icon of={X} />
      </button>
    </div>,
  );
  if (tone === "plain") setTimeout(dismiss, plainMilliseconds);
}

/** Says what was done, and offers to take it back. */
export function offerUndo(text: string, undo: () => Promise<unknown>): void {
  const take = () => {
    dismiss();
    void attempt(undo);
  };
  const dismiss = showNotice(
    <div class="notice">
      <span class="grow">{text}</span>
      <button type="button" class="button" onClick={take}>
        Undo
      </button>
      <button type="button" class="icon-button" aria-label="Dismiss" onClick={() => dismiss()}>
        <Icon of={X} />
      </button>
    </div>,
  );
  setTimeout(dismiss, offerMilliseconds);
}

/** Says that work is going on, if it takes more than a moment. */
export async function whileBusy<T>(text: string, work: Promise<T>): Promise<T> {
  let dismiss = () => {};
  const timer = setTimeout(() => {
    dismiss = showNotice(
      <div class="notice">
        <Spinner />
        <span class="grow">{text}</span>
      </div>,
    );
  }, patienceMilliseconds);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    dismiss();
  }
}

/** Runs an action that has no place of its own for an error. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    tell(messageOf(error), "danger");
  }
}

export function Notices() {
  return (
    <div class="notices" role="status" aria-atomic="false">
      {notices.value.map(({ id, content }) => (
        <Fragment key={id}>{content}</Fragment>
      ))}
    </div>
  );
}
