import { signal } from "@preact/signals";
import { X } from "lucide";
import { type ComponentChildren, Fragment } from "preact";
import { messageOf } from "../state/engine";
import { Icon } from "./icon";

export type Tone = "plain" | "warning" | "danger";

const plainMilliseconds = 5000;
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
