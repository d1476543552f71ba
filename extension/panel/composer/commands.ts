import { type IconNode, Keyboard, PanelLeft, Settings, SquarePen, Wallet } from "lucide";
import { showShortcuts } from "../shortcuts";
import { go } from "../state/route";
import { focusThreadSearch } from "../threads/thread-list";
import type { Suggestion } from "./suggestions";

export interface Command {
  name: string;
  hint: string;
  icon: IconNode;
  /** Whether words may follow its name. With words after any other command, the text is a message. */
  takesWords?: boolean;
  run(words: string): unknown;
}

export const commonCommands: Command[] = [
  { name: "new", hint: "Start a new thread", icon: SquarePen, run: () => go({ screen: "new" }) },
  { name: "threads", hint: "Search all threads", icon: PanelLeft, takesWords: true, run: focusThreadSearch },
  { name: "spend", hint: "See what models have cost", icon: Wallet, run: () => go({ screen: "spend" }) },
  { name: "settings", hint: "Open the settings", icon: Settings, run: () => go({ screen: "settings" }) },
  { name: "help", hint: "List the keyboard shortcuts", icon: Keyboard, run: showShortcuts },
];

export function suggestCommands(commands: Command[], query: string): Suggestion[] {
  return commands
    .filter(({ name }) => name.startsWith(query.toLowerCase()))
    .map(({ name, hint, icon, run }) => ({ label: `/${name}`, hint, icon, insert: "", take: () => run("") }));
}

/** What a text does in place of being sent, if it is a command. */
export function commandIn(commands: Command[], text: string): (() => unknown) | undefined {
  const [, name = "", words = ""] = /^\/([a-z]+)(?: +(.*))?$/i.exec(text.trim()) ?? [];
  const command = commands.find((it) => it.name === name.toLowerCase());
  return command && (command.takesWords || !words) ? () => command.run(words) : undefined;
}
