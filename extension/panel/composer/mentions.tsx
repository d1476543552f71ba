import { FileText, Globe, TextQuote, X } from "lucide";
import type { Excerpt, Mention } from "../../../wasm/embed/api.gen";
import { openTabs } from "../host";
import type { Draft } from "../state/draft";
import { engine } from "../state/engine";
import { editorSelection } from "../state/selection";
import { clip, hostOf } from "../text/format";
import { baseName, folderOf } from "../text/paths";
import { mentionOf } from "../text/trigger";
import { Scrolling } from "../thread/markdown";
import { SharedPage } from "../thread/shared-page";
import { IconButton } from "../ui/button";
import { Icon } from "../ui/icon";
import type { Suggestion } from "./suggestions";

const mostOfAKind = 6;

/** The editor's selection, the files and the tabs that match a query. */
export async function suggestMentions(draft: Draft, thread: string | undefined, query: string): Promise<Suggestion[]> {
  const matches = (...names: unknown[]) => names.join(" ").toLowerCase().includes(query.toLowerCase());
  const [found, tabs] = await Promise.all([
    thread ? engine.call("files.find", { thread, query, limit: mostOfAKind }) : { files: [] },
    openTabs(),
  ]);
  const selected = editorSelection.peek();
  const excerpts = selected && selected.thread === thread ? [selected.excerpt()] : [];
  return [
    ...excerpts
      .filter(({ path }) => matches("selection", path))
      .map((excerpt) => ({
        label: "Selection",
        hint: placeOf(excerpt),
        icon: TextQuote,
        insert: mentionOf(placeOf(excerpt)),
        take: () => draft.mention({ excerpt }),
      })),
    ...found.files.map(({ path }) => ({
      label: baseName(path),
      hint: folderOf(path),
      icon: FileText,
      insert: mentionOf(baseName(path)),
      take: () => draft.attachStored(path),
    })),
    ...tabs
      .filter(({ title, url }) => matches("tab", title, url))
      .slice(0, mostOfAKind)
      .map((tab) => ({
        label: tab.title || hostOf(tab.url ?? ""),
        hint: hostOf(tab.url ?? ""),
        icon: Globe,
        insert: mentionOf(hostOf(tab.url ?? "")),
        take: () => draft.mention({ tab }),
      })),
  ];
}

export function MentionChips({ draft }: { draft: Draft }) {
  return draft.mentions.value.map((mention) => {
    const { tab, excerpt } = mention;
    const name = excerpt ? placeOf(excerpt) : tab?.title || hostOf(tab?.url ?? "");
    return (
      <div key={mention} class="chip" title={excerpt ? clip(excerpt.text, 600) : tab?.url}>
        <Icon of={excerpt ? TextQuote : Globe} />
        <span class="one-line" dir="auto">
          {name}
        </span>
        <IconButton icon={X} label={`Remove ${name}`} onClick={() => draft.unmention(mention)} />
      </div>
    );
  });
}

/** What a message that was sent had mentioned. */
export function Mentioned({ mentions = [] }: { mentions: Mention[] | undefined }) {
  return mentions.map(({ tab, excerpt }) => (
    <>
      {tab && <SharedPage tab={tab} />}
      {excerpt && (
        <>
          <p class="shared" title={excerpt.path}>
            <Icon of={TextQuote} />
            <span class="one-line">{placeOf(excerpt)}</span>
          </p>
          <blockquote class="selection excerpt">
            <Scrolling text={excerpt.text} />
          </blockquote>
        </>
      )}
    </>
  ));
}

function placeOf({ path, from, to }: Excerpt): string {
  return `${baseName(path)}:${from === to ? from : `${from}-${to}`}`;
}
