import { openSearchPanel } from "@codemirror/search";
import { MessageSquareQuote, Search, TriangleAlert } from "lucide";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { DiffView } from "../changes/diff-view";
import { followFiles } from "../files/version";
import { draftOf } from "../state/draft";
import { goToThread } from "../state/route";
import { editorSelection } from "../state/selection";
import { ErrorNote } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { Card } from "../ui/card";
import { openDialog } from "../ui/dialog";
import { offerUndo, tell } from "../ui/notices";
import { Opening } from "../ui/screen";
import { EditSession } from "./session";
import { describeForm } from "./text-form";

export function Editor({ thread, path, hidden }: { thread: string; path: string; hidden: boolean }) {
  const host = useRef<HTMLDivElement>(null);
  const [session, setSession] = useState<EditSession>();
  useLayoutEffect(() => {
    if (!host.current) return undefined;
    const opened = new EditSession(thread, path, host.current.attachShadow({ mode: "open" }));
    const stop = followFiles(thread, () => opened.refresh());
    const onKey = (event: KeyboardEvent) => {
      if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey)
        return;
      event.preventDefault();
      void opened.save();
    };
    addEventListener("keydown", onKey);
    void opened.refresh();
    setSession(opened);
    return () => {
      removeEventListener("keydown", onKey);
      stop();
      opened.close();
    };
  }, []);

  const [stored, dirty] = [session?.stored.value, session?.dirty.value];
  const hasText = Boolean(stored && (dirty || stored.content !== undefined));
  return (
    <>
      {hidden && dirty && (
        <p class="aside warning unsaved-note">This is the saved version. Your edits are under Edit.</p>
      )}
      <div class="editor-pane" hidden={hidden}>
        {session && <Notes session={session} />}
        <div class="editor-host" ref={host} hidden={!hasText} />
        {session && hasText && <Foot session={session} />}
        {stored && !hasText && <p class="empty">{stored.lack}</p>}
        {!stored && !session?.error.value && <Opening />}
      </div>
    </>
  );
}

function Notes({ session }: { session: EditSession }) {
  const [stored, dirty, error] = [session.stored.value, session.dirty.value, session.error.value];
  const conflict = stored && dirty && stored.digest !== session.base.value;
  return (
    <div class="banner stack tight" role="alert">
      {conflict && <Conflict session={session} gone={stored.digest === ""} />}
      {stored?.readOnly && !dirty && (
        <p class="aside warning">This file is not UTF-8, so saving would change it. It can only be read here.</p>
      )}
      {error && <ErrorNote text={error} />}
      {error && !stored && <Button onClick={() => session.refresh()}>Try again</Button>}
    </div>
  );
}

function Conflict({ session, gone }: { session: EditSession; gone: boolean }) {
  const { thread, path } = session;
  const compare = () =>
    openDialog("What saving yours would change", () => (
      <DiffView of={{ thread, path, text: session.buffer.content() }} split={false} />
    ));
  return (
    <Card
      title={gone ? "This file was deleted or renamed" : "This file changed while you edited it"}
      icon={TriangleAlert}
      tone="warning"
    >
      <p class="hint">Your edits are still here, and are not saved.</p>
      <div class="buttons">
        {!gone && <Button onClick={compare}>Compare</Button>}
        {!gone && (
          <Button onClick={() => session.saveCopy((copy) => tell(`Yours is saved as ${copy}.`))}>Keep both</Button>
        )}
        <Button onClick={() => session.save(true)}>{gone ? "Save it again" : "Save mine over it"}</Button>
      </div>
    </Card>
  );
}

function Foot({ session }: { session: EditSession }) {
  const { thread, buffer } = session;
  const [dirty, stored, excerpt] = [session.dirty.value, session.stored.value, buffer.selection()];
  useEffect(() => {
    editorSelection.value = excerpt && { thread, excerpt };
  }, [buffer.state.value]);
  const ask = () => {
    if (excerpt) draftOf(thread).mention({ excerpt: excerpt() });
    goToThread(thread);
  };
  const discard = () => offerUndo("Discarded your edits.", session.discard());
  const status = stored?.readOnly && !dirty ? "Read only" : dirty ? "Not saved" : "Saved";
  return (
    <div class="editor-foot">
      <span class="hint one-line grow" role="status">
        {[status, describeForm(buffer.form.value)].filter(Boolean).join(" · ")}
      </span>
      {excerpt && <IconButton icon={MessageSquareQuote} label="Ask about the selection" onClick={ask} />}
      <IconButton icon={Search} label="Find and replace" onClick={() => openSearchPanel(buffer.view)} />
      {dirty && (
        <Button look="quiet" onClick={discard}>
          Discard
        </Button>
      )}
      <Button
        look={dirty ? "primary" : undefined}
        disabled={!dirty || stored?.digest !== session.base.value}
        busy={session.saving.value}
        onClick={() => session.save()}
      >
        Save
      </Button>
    </div>
  );
}
