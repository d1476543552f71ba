import { inExtension } from "./host";
import { engine } from "./state/engine";
import { go, goBack, route } from "./state/route";
import { focusComposer } from "./thread/draft-box";
import { focusThreadSearch } from "./threads/thread-list";
import { openDialog } from "./ui/dialog";
import { attempt } from "./ui/notices";

interface Shortcut {
  /** Pressed with Ctrl, or with ⌘ on a Mac. */
  key: string;
  shift?: boolean;
  does: string;
  run(thread: string | undefined): unknown;
}

const isMac = navigator.platform.startsWith("Mac");
const modifier = isMac ? "⌘" : "Ctrl";

const shortcuts: Shortcut[] = [
  { key: "O", shift: true, does: "New thread", run: () => go({ screen: "new" }) },
  { key: "K", does: "Search threads", run: () => focusThreadSearch() },
  { key: "I", does: "Go to the message box", run: () => focusComposer() ?? goBack() },
  { key: "E", shift: true, does: "Files", run: (thread) => thread && go({ screen: "files", thread }) },
  {
    key: ".",
    does: "Stop the turn",
    run: (thread) => thread && attempt(() => engine.call("turn.stop", { thread })),
  },
  { key: "/", does: "This list", run: showShortcuts },
];

const otherKeys: [title: string, rows: [keys: string, does: string][]][] = [
  [
    "In the message box",
    [
      ["Enter", "Send"],
      ["Shift Enter", "New line"],
      ["↑ ↓", "Earlier prompts"],
      ["/", "Commands"],
      ["@", inExtension ? "Mention a file, selection or tab" : "Mention a file or selection"],
    ],
  ],
  [
    "In files",
    [
      ["↑ ↓ ← →", "Move in the tree"],
      ["F2", "Rename"],
      ["Delete", "Delete"],
      [`${modifier} S`, "Save"],
      [`${modifier} F`, "Find and replace"],
      ["Esc Tab", "Leave the editor"],
    ],
  ],
];

export function followShortcuts(): void {
  addEventListener("keydown", (event) => {
    if (!(isMac ? event.metaKey : event.ctrlKey) || event.altKey || event.isComposing) return;
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    // Some keyboards need Shift for a sign.
    const found = shortcuts.find(
      ({ key, shift = false }) => key === event.key.toUpperCase() && (shift === event.shiftKey || /\W/.test(key)),
    );
    if (!found) return;
    event.preventDefault();
    found.run("thread" in route.value ? route.value.thread : undefined);
  });
}

export function showShortcuts(): void {
  const anywhere = shortcuts.map(({ key, shift, does }) => [`${modifier}${shift ? " Shift" : ""} ${key}`, does]);
  openDialog("Keyboard shortcuts", () => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="stack shortcuts" tabIndex={0}>
      {[["Anywhere", anywhere] as const, ...otherKeys].map(([title, rows]) => (
        <section key={title}>
          <h3 class="hint">{title}</h3>
          <dl>
            {rows.map(([keys = "", does]) => (
              <div key={keys} class="row">
                <dt class="grow">{does}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </div>
  ));
}
