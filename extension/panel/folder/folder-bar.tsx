import { FolderSync, FolderX } from "lucide";
import type { FolderLink, FolderState, Thread } from "../../../wasm/embed/api.gen";
import { inExtension } from "../host";
import { engine } from "../state/engine";
import { hrefOf } from "../state/route";
import { count } from "../text/format";
import { type Way, Ways } from "../thread/ways";
import { Card } from "../ui/card";
import { Icon } from "../ui/icon";
import { allowAgain } from "./access";
import { AllowButton, ApplyButton, UndoOffer } from "./parts";
import { useFolder, useProgress } from "./state";

/** Where a thread's folder stands, above the composer. */
export function FolderBar({ thread, link }: { thread: Thread; link: FolderLink }) {
  const { id, status, cause } = thread;
  const { value: state, error } = useFolder(id, 3);
  const progress = useProgress(id);
  const writing = link.atOnce && status === "running";
  const needsUser = !progress && state && (state.problem || state.conflicts > 0);
  return (
    <div class="column folder-dock">
      {state && <UndoOffer thread={id} state={state} held={cause === "applied"} />}
      <div class="folder-bar">
        <a class="row grow" href={hrefOf({ screen: "folder", thread: id })}>
          <Icon of={FolderSync} />
          <bdi class="one-line name">{link.name}</bdi>
          <span class={needsUser ? "one-line alarm" : "one-line hint"}>
            {progress ?? (error ? "Cannot be read" : state && summary(state, link))}
          </span>
        </a>
        {state?.problem?.kind === "forbidden" && cause !== "folder" && <AllowButton thread={id} folder={link.folder} />}
        {state && state.ready > 0 && !writing && <ApplyButton thread={id} state={state} short />}
      </div>
    </div>
  );
}

function summary({ problem, ready, conflicts, refused }: FolderState, link: FolderLink): string {
  if (problem) return problem.kind === "forbidden" ? "No access" : "Cannot be reached";
  const waiting = [
    conflicts > 0 && count(conflicts, "conflict"),
    ready > 0 && count(ready, "change"),
    refused > 0 && `${refused} refused`,
  ];
  return waiting.filter(Boolean).join(", ") || (link.atOnce ? "Writes at once" : "Nothing to apply");
}

/** A turn that is held because its folder could not be read or written. */
export function FolderFailed({ thread: { id, folder, reason } }: { thread: Thread }) {
  const retry = () => engine.call("turn.retry", { thread: id });
  const ways: Way[] = folder
    ? [
        {
          label: inExtension ? "Allow and retry" : "Retry",
          primary: true,
          run: () => allowAgain(id, folder.folder).then(retry),
        },
        { label: "Go on unlinked", run: () => engine.call("folder.unlink", { thread: id }).then(retry) },
      ]
    : [{ label: "Retry", primary: true, run: retry }];
  return (
    <Card title="The turn waits for its folder" icon={FolderX} tone="warning">
      <p class="folder-text">{reason}</p>
      <Ways ways={ways} />
    </Card>
  );
}
