import { signal } from "@preact/signals";
import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { ErrorNote, useAction } from "./action";
import { Button, IconButton } from "./button";
import { Form } from "./fields";
import { Notices } from "./notices";

interface Opened {
  id: number;
  title: string;
  content(close: () => void): ComponentChildren;
  onClosed(): void;
}

const opened = signal<Opened[]>([]);
let lastId = 0;

export function openDialog(title: string, content: Opened["content"], onClosed = () => {}): void {
  opened.value = [...opened.value, { id: ++lastId, title, content, onClosed }];
}

/** Settles when the dialog closes, with whether its content had called `succeeded`. */
export function awaitDialog(
  title: string,
  content: (close: () => void, succeeded: () => void) => ComponentChildren,
): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  let success = false;
  const succeeded = () => {
    success = true;
  };
  openDialog(
    title,
    (close) => content(close, succeeded),
    () => resolve(success),
  );
  return promise;
}

/** Asks before something that cannot be undone. */
export function confirmDanger(question: { title: string; text: string; verb: string; work(): Promise<unknown> }): void {
  openDialog(question.title, (close) => (
    <DialogForm verb={question.verb} look="danger" work={question.work} close={close}>
      <p>{question.text}</p>
    </DialogForm>
  ));
}

/** A dialog's content that closes once its work succeeds, and otherwise shows why not. */
export function DialogForm(props: {
  verb: string;
  look?: "danger";
  work(): Promise<unknown>;
  close(): void;
  children: ComponentChildren;
}) {
  const action = useAction();
  return (
    <Form onInput={action.clear} onSubmit={() => action.run(() => props.work().then(props.close))}>
      {props.children}
      <ErrorNote text={action.error} />
      <div class="buttons end">
        <Button onClick={props.close}>Cancel</Button>
        <Button submit look={props.look ?? "primary"} busy={Boolean(action.busy)}>
          {props.verb}
        </Button>
      </div>
    </Form>
  );
}

/** The open dialogs. The notices go in the topmost, since all that is under it is inert. */
export function Overlays() {
  const dialogs = opened.value;
  if (dialogs.length === 0) return <Notices />;
  return dialogs.map((dialog) => <Dialog key={dialog.id} dialog={dialog} topmost={dialog === dialogs.at(-1)} />);
}

function Dialog({ dialog, topmost }: { dialog: Opened; topmost: boolean }) {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const close = () => element.current?.close();
  useLayoutEffect(() => {
    element.current?.showModal();
    const field = (selector: string) => element.current?.querySelector<HTMLElement>(selector);
    (field("input, textarea") ?? field("select"))?.focus();
  }, []);
  return (
    <dialog
      ref={element}
      aria-labelledby={titleId}
      onClose={() => {
        opened.value = opened.value.filter((other) => other !== dialog);
        dialog.onClosed();
      }}
    >
      <div class="dialog-head">
        <h2 id={titleId}>{dialog.title}</h2>
        <IconButton icon={X} label="Close" onClick={close} />
      </div>
      <div class="dialog-body">{dialog.content(close)}</div>
      {topmost && <Notices />}
    </dialog>
  );
}
