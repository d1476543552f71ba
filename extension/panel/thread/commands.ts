import { FileText, Folder, GitFork, Pencil, Square, SquareTerminal } from "lucide";
import type { Thread } from "../../../wasm/embed/api.gen";
import type { Command } from "../composer/commands";
import { go } from "../state/route";
import { exportThread, renameThread } from "../threads/actions";
import { attempt } from "../ui/notices";
import { forkThread } from "./history";

/** `stop` is set while there is something to stop. */
export function threadCommands(thread: Thread, stop: (() => void) | undefined): Command[] {
  return [
    ...(stop ? [{ name: "stop", hint: "Stop the turn", icon: Square, run: stop }] : []),
    {
      name: "files",
      hint: "Open this thread’s files",
      icon: Folder,
      run: () => go({ screen: "files", thread: thread.id }),
    },
    {
      name: "terminal",
      hint: "Open a shell on those files",
      icon: SquareTerminal,
      run: () => go({ screen: "terminal", thread: thread.id }),
    },
    {
      name: "rename",
      hint: "Give the thread a title",
      icon: Pencil,
      takesWords: true,
      run: (title) => renameThread(thread, title),
    },
    { name: "fork", hint: "Copy it into a new thread", icon: GitFork, run: () => attempt(() => forkThread(thread.id)) },
    { name: "export", hint: "Save it as Markdown", icon: FileText, run: () => exportThread(thread, "markdown") },
  ];
}
