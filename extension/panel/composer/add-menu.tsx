import { AtSign, Camera, FolderUp, Paperclip, Plus, SquareSlash } from "lucide";
import { folderItem } from "../folder";
import { captureTab, inExtension } from "../host";
import type { Draft } from "../state/draft";
import { hostOf } from "../text/format";
import { focusComposer } from "../thread/draft-box";
import { Menu, type MenuItem } from "../ui/menu";
import { pick } from "../ui/picker";

export function AddMenu({ draft, onFolder }: { draft: Draft; onFolder(): Promise<void> }) {
  const attach = (what: "files" | "folder") => pick(what).then((picked) => draft.attach(picked));
  const items = (): MenuItem[] => [
    { label: "Attach files", icon: Paperclip, run: () => attach("files").then(focusComposer) },
    { label: "Attach a folder", icon: FolderUp, run: () => attach("folder").then(focusComposer) },
    ...(inExtension
      ? [folderItem(onFolder), { label: "Capture the tab", icon: Camera, run: () => attachCapture(draft) }]
      : []),
    {
      label: inExtension ? "Mention a file or tab" : "Mention a file",
      icon: AtSign,
      run: () => type(/\S$/.test(draft.text.peek()) ? " @" : "@"),
    },
    ...(draft.text.peek() ? [] : [{ label: "Commands", icon: SquareSlash, run: () => type("/") }]),
  ];
  return <Menu label="Add" icon={Plus} items={items} />;
}

export function attachCapture(draft: Draft): Promise<void> {
  focusComposer();
  return draft.gather(
    "Capturing the tab",
    captureTab().then(({ url, png }) => [
      new File([Uint8Array.fromBase64(png)], `${hostOf(url).replace(/:/g, "-")}.png`, { type: "image/png" }),
    ]),
  );
}

/** Adds text at the end of the composer, as if it had been typed. */
function type(text: string): void {
  const box = focusComposer();
  box?.setRangeText(text, box.value.length, box.value.length, "end");
  box?.dispatchEvent(new InputEvent("input"));
}
