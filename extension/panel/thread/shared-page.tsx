// The page, and the text selected in it, that go with a message.

import { Globe, TextSelect, X } from "lucide";
import type { Tab } from "../../../wasm/embed/api.gen";
import { tabWithSelection } from "../host";
import type { Draft } from "../state/draft";
import { clip, hostOf } from "../text/format";
import { IconButton } from "../ui/button";
import { Icon } from "../ui/icon";
import { attempt } from "../ui/notices";
import { focusComposer } from "./draft-box";
import { Scrolling } from "./markdown";

export function SelectionButton({ draft }: { draft: Draft }) {
  const add = async () => {
    const tab = await tabWithSelection();
    if (tab?.selection) draft.share(tab);
    else draft.error.value = "No selected text was found. Select some on the page, then try again.";
    focusComposer();
  };
  return <IconButton icon={TextSelect} label="Add selected text" onClick={() => attempt(add)} />;
}

export function PageChips({ draft, tab, onRemove }: { draft: Draft; tab: Tab; onRemove?: () => void }) {
  const { selection, ...page } = tab;
  const remove = () => {
    draft.share(undefined);
    onRemove?.();
  };
  return (
    <>
      <div class="chip" title={tab.url}>
        <Icon of={Globe} />
        <span class="one-line" dir="auto">
          <span class="unseen">Sent with this page: </span>
          {titleOf(tab)}
        </span>
        <IconButton icon={X} label="Remove this page" onClick={remove} />
      </div>
      {selection && (
        <div class="chip" title={clip(selection, 600)}>
          <Icon of={TextSelect} />
          <span class="one-line" dir="auto">
            <span class="unseen">Sent with this selection: </span>
            {clip(selection, 200)}
          </span>
          <IconButton icon={X} label="Remove the selection" onClick={() => draft.share(page)} />
        </div>
      )}
    </>
  );
}

/** What went with a message that was sent. */
export function SharedPage({ tab }: { tab: Tab }) {
  return (
    <>
      {tab.url && (
        <p class="shared" title={tab.url}>
          <Icon of={Globe} />
          <span class="one-line">{titleOf(tab)}</span>
        </p>
      )}
      {tab.selection && (
        <blockquote class="selection" dir="auto">
          <Scrolling text={tab.selection} />
        </blockquote>
      )}
    </>
  );
}

function titleOf(tab: Tab): string {
  return tab.title || hostOf(tab.url ?? "");
}
