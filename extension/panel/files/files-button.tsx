import { Folder } from "lucide";
import { engine } from "../state/engine";
import { go } from "../state/route";
import { formatCount } from "../text/format";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { useFilesVersion } from "./version";

export function FilesButton({ thread }: { thread: string }) {
  const version = useFilesVersion(thread);
  const total = useAnswer(() => engine.call("files.children", { thread, limit: 1 }), [thread, version]).value?.total;
  return (
    <Button look="quiet" icon={Folder} class="files-button" onClick={() => go({ screen: "files", thread })}>
      <span class="unseen">Files </span>
      {total ? formatCount(total) : null}
    </Button>
  );
}
