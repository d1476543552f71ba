import { Download } from "lucide";
import { folderItem, openFolder } from "../folder";
import { inExtension } from "../host";
import { threads, titleOf } from "../state/overview";
import { go, goToThread, wide } from "../state/route";
import { baseName } from "../text/paths";
import { IconButton } from "../ui/button";
import { Menu } from "../ui/menu";
import { whileBusy } from "../ui/notices";
import { useDrop } from "../ui/picker";
import { Header } from "../ui/screen";
import { addPicked, download, fileMenu, folderMenu } from "./actions";
import { Browser, placeIn } from "./browser";
import { FileView } from "./file-view";

/** The tree beside the open file, or one of the two where there is no room for both. */
export function FilesScreen({ thread, path }: { thread: string; path: string | undefined }) {
  const dropping = useDrop((picked) => addPicked(thread, "", whileBusy("Reading the files", picked)), [thread]);
  if (path) placeIn(thread).path = path;
  const listed = threads.value.find(({ id }) => id === thread);
  const alone = path !== undefined && !wide.value;
  const tools = path && (
    <>
      <IconButton icon={Download} label={`Download ${path}`} onClick={() => download(thread, path)} />
      <Menu label="File actions" items={() => fileMenu(thread, { path })} />
    </>
  );
  return (
    <>
      {alone ? (
        <Header key="file" title={baseName(path)} back={() => go({ screen: "files", thread })}>
          {tools}
        </Header>
      ) : (
        <Header title={listed && wide.value ? `Files of ${titleOf(listed)}` : "Files"} back={() => goToThread(thread)}>
          <Menu
            label="Workspace actions"
            items={() => [...folderMenu(thread, ""), ...(inExtension ? [folderItem(() => openFolder(thread))] : [])]}
          />
        </Header>
      )}
      <div class={dropping ? "files dropping" : "files"}>
        {!alone && <Browser thread={thread} path={path} />}
        {path ? (
          <FileView key={path} thread={thread} path={path} tools={!alone && tools} />
        ) : (
          wide.value && <p class="empty file-view unchosen">Choose a file to see or edit it.</p>
        )}
      </div>
    </>
  );
}
