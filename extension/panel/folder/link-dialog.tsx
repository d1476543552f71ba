import { FolderOpen, FolderSync } from "lucide";
import { useState } from "preact/hooks";
import { keptFolders } from "../../folders";
import { openInTab } from "../host";
import { engine } from "../state/engine";
import { wide } from "../state/route";
import { ErrorNote, useAction } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { allow, pickFolder } from "./access";
import type { LinkTarget } from "./index";
import { AtOnceSwitch } from "./parts";
import { useProgress } from "./state";

const mostRecent = 4;

export function LinkDialog({ target, close }: { target: LinkTarget; close(): void }) {
  const recent = useAnswer(keptFolders, []).value ?? [];
  const [atOnce, setAtOnce] = useState(false);
  const [thread, setThread] = useState<string>();
  const [cancelled, setCancelled] = useState(false);
  const action = useAction();
  const progress = useProgress(thread);
  const link = async (handle: FileSystemDirectoryHandle | undefined) => {
    if (!handle) return setCancelled(true);
    const folder = await allow(handle);
    await target(async (thread) => {
      setThread(thread);
      await engine.call("folder.link", { thread, folder, name: handle.name, atOnce });
    });
    close();
  };
  return (
    <div class="stack">
      <p>
        Bobbin works on a copy of the folder, which it refreshes before each turn. It leaves out .git and what
        .gitignore names. The model can read all the rest.
      </p>
      <div class="group">
        <AtOnceSwitch on={atOnce} onChange={setAtOnce} />
      </div>
      <ul class="group" aria-label="Recent folders">
        {recent.slice(0, mostRecent).map(({ id, handle }) => (
          <li key={id}>
            <button type="button" class="setting link-row" onClick={() => action.run(() => link(handle))}>
              <Icon of={FolderSync} />
              <bdi class="one-line grow">{handle.name}</bdi>
            </button>
          </li>
        ))}
      </ul>
      <ErrorNote text={action.error} />
      <p class="hint" role="status">
        {action.busy && progress}
        {!action.busy &&
          cancelled &&
          !wide.value &&
          "No folder was chosen. Some browsers can choose one only in a tab."}
      </p>
      <div class="buttons end">
        {(cancelled || action.error) && !wide.value && <Button onClick={() => openInTab()}>Open in a tab</Button>}
        <Button
          look="primary"
          icon={FolderOpen}
          busy={Boolean(action.busy)}
          onClick={() => action.run(() => pickFolder().then(link))}
        >
          Choose a folder
        </Button>
      </div>
    </div>
  );
}
