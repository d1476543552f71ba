import { AppWindow, ArrowLeft, Eye, EyeOff, FileCode, Globe, Maximize2, MessageSquare, RotateCw } from "lucide";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { openInTab } from "../host";
import { goToThread, hrefOf, openFile } from "../state/route";
import { ErrorNote } from "../ui/action";
import { IconButton } from "../ui/button";
import { Icon, Spinner } from "../ui/icon";
import { Menu, type MenuItem } from "../ui/menu";
import type { FileProps } from "../viewers/use-file";
import { askForHosts } from "./dialogs";
import { Notes } from "./notes";
import { PreviewSession } from "./session";

/** A page of the workspace, live. `place` is where it is shown. */
export function Preview({ thread, path, place = "file" }: FileProps & { place?: "thread" | "file" | "tab" }) {
  const session = useMemo(() => new PreviewSession(thread, path), [thread, path]);
  const stage = useRef<HTMLDivElement>(null);
  const [hidden, setHidden] = useState(false);
  useLayoutEffect(() => (stage.current ? session.show(stage.current) : undefined), [session, hidden]);

  const trail = session.trail.value;
  const shown = trail.at(-1)?.path ?? path;
  const Name = place === "tab" ? "h1" : "span";
  useLayoutEffect(() => {
    if (place === "tab") document.title = `${shown} · Bobbin`;
  }, [place, shown]);
  const items = (): MenuItem[] => [
    { label: "Allow hosts…", icon: Globe, run: () => askForHosts(session) },
    ...(place === "file" ? [] : [{ label: "Open the file", icon: FileCode, run: () => openFile(thread, shown) }]),
    ...(place === "tab" ? [{ label: "Go to the thread", icon: MessageSquare, run: () => goToThread(thread) }] : []),
    ...(place === "thread" ? [{ label: "Hide", icon: EyeOff, run: () => setHidden(true) }] : []),
  ];
  return (
    <section
      class={`preview in-${place}`}
      aria-label="Preview"
      hidden={place === "thread" && trail.length === 1 && session.missing.value}
    >
      <div class="viewer-bar">
        {trail.length > 1 && !hidden ? (
          <IconButton icon={ArrowLeft} label="Previous page" class="leading" onClick={() => session.back()} />
        ) : session.loading.value && !hidden ? (
          <Spinner />
        ) : (
          <Icon of={AppWindow} />
        )}
        <Name class="grow one-line">{place === "file" && shown === path ? "Live preview" : shown}</Name>
        {hidden ? (
          <IconButton icon={Eye} label="Show the preview" onClick={() => setHidden(false)} />
        ) : (
          <IconButton icon={RotateCw} label="Reload the preview" onClick={() => session.reload()} />
        )}
        {place !== "tab" && (
          <IconButton
            icon={Maximize2}
            label="Open the preview in a tab"
            onClick={() => openInTab(hrefOf({ screen: "preview", thread, path }))}
          />
        )}
        {!hidden && <Menu label="Preview actions" items={items} />}
      </div>
      {!hidden && (
        <>
          {session.failure.value && (
            <div class="viewer-page">
              <ErrorNote text={session.failure.value} />
            </div>
          )}
          <div
            class="preview-stage"
            ref={stage}
            hidden={Boolean(session.failure.value)}
            aria-busy={session.loading.value}
          />
          <Notes session={session} />
        </>
      )}
    </section>
  );
}
