import { AppWindow, ChartColumn, type IconNode, ListChecks, Scale, SquareTerminal, Table, TextQuote } from "lucide";
import { inExtension } from "../host";
import type { Draft } from "../state/draft";
import { currentTab } from "../state/tab";
import { focusComposer } from "../thread/draft-box";
import { Icon } from "../ui/icon";

interface Starter {
  label: string;
  icon: IconNode;
  /** One that ends with a space is left for the user to finish. */
  prompt: string;
}

const forAPage: Starter[] = [
  { label: "Summarise this page", icon: TextQuote, prompt: "Summarise this page in five points." },
  { label: "Page to spreadsheet", icon: Table, prompt: "Put the items on this page into a spreadsheet." },
];

const withoutAPage: Starter[] = [
  { label: "Chart my data", icon: ChartColumn, prompt: "Make a page with charts of the data that I attach, to show " },
  { label: "Plan something", icon: ListChecks, prompt: "Write a checklist, as a file, for " },
];

const always: Starter[] = [
  inExtension
    ? { label: "Compare on the web", icon: Scale, prompt: "Search the web, and compare in a table with sources: " }
    : { label: "Write a script", icon: SquareTerminal, prompt: "Write and test a script that " },
  { label: "Build a small app", icon: AppWindow, prompt: "Build a small web app that " },
];

/** Prompts to begin with. Each only fills the composer, and none replaces what the user has typed. */
export function Starters({ draft }: { draft: Draft }) {
  const starters = [...(currentTab.value ? forAPage : withoutAPage), ...always];
  const start = (prompt: string) => {
    const typed = draft.text.peek();
    const isOwn = typed.trim() && ![...forAPage, ...withoutAPage, ...always].some((it) => it.prompt === typed);
    draft.set(isOwn ? `${prompt.replace(/\.$/, ". ")}${typed}` : prompt);
    focusComposer();
  };
  return (
    <div class="starters">
      {starters.map(({ label, icon, prompt }) => (
        <button key={label} type="button" onClick={() => start(prompt)}>
          <Icon of={icon} />
          {label}
        </button>
      ))}
    </div>
  );
}
