import { Settings, SquareTerminal } from "lucide";
import type { Tab } from "../../../wasm/embed/api.gen";
import { openNewTerminal } from "../commands/open-terminal";
import { Starters } from "../composer/starters";
import { offerLink } from "../folder";
import { inExtension } from "../host";
import { PageSwitches } from "../settings/switches";
import { chooseModel } from "../setup/model-setup";
import { draftOf } from "../state/draft";
import { engine } from "../state/engine";
import { defaultModel, defaultPrompt, setDefaultModel, setDefaultPrompt } from "../state/models";
import { prompts, settings, started } from "../state/overview";
import { go, goToThread, wide } from "../state/route";
import { useAnswer } from "../ui/answer";
import { IconButton } from "../ui/button";
import { Mark } from "../ui/icon";
import { Header } from "../ui/screen";
import { Composer, sendDraft } from "./composer";
import { PromptField } from "./prompt";

const draftKey = "new";

export function NewThread() {
  const model = defaultModel.value;
  const detail = useAnswer(
    async () => model && engine.call("models.get", { connection: model.connection, model: model.model, cached: true }),
    [model],
  );
  return (
    <>
      <Header title="New thread">
        <IconButton icon={SquareTerminal} label="New terminal" onClick={openNewTerminal} />
        {!wide.value && <IconButton icon={Settings} label="Settings" onClick={() => go({ screen: "settings" })} />}
      </Header>
      <div class="scroller centre">
        <div class="column stack narrow">
          <div class="greeting">
            <Mark />
            <h2>What shall we do?</h2>
            <p>
              {inExtension
                ? "Ask about a page, or hand over a task. The work goes on when you close the panel."
                : "Hand over a task. The work goes on at the host when you close the app."}
            </p>
          </div>
          <Starters draft={draftOf(draftKey)} />
          {inExtension && (
            <div class={settings.value ? "group" : "group unknown"}>
              <PageSwitches />
            </div>
          )}
          {prompts.value.length > 0 && <PromptField value={defaultPrompt.value} onChange={setDefaultPrompt} />}
        </div>
      </div>
      <Composer
        draft={draftOf(draftKey)}
        placeholder="Ask, @ to mention, / for commands"
        shareAtFirst
        model={model}
        lacks={detail.value?.lacks}
        onChooseModel={settings.value && choose}
        onFolder={async () => (defaultModel.value ? offerLink(startLinked) : choose())}
        onSend={start}
      />
    </>
  );
}

function choose(): void {
  chooseModel("Model for new threads", defaultModel.value, setDefaultModel);
}

async function startLinked(link: (thread: string) => Promise<void>): Promise<void> {
  const model = defaultModel.value;
  if (!model) return choose();
  const { id } = await engine.call("threads.create", { ...model, prompt: defaultPrompt.value });
  await link(id).catch(async (error) => {
    await engine.call("threads.delete", { thread: id });
    throw error;
  });
  draftOf(draftKey).moveTo(draftOf(id));
  goToThread(id);
}

/** The draft moves to the thread before it is sent, so a send that fails is tried again there. */
function start(tab: Tab | undefined): Promise<boolean> {
  const draft = draftOf(draftKey);
  return draft.whileSending(async () => {
    await started;
    const model = defaultModel.value;
    if (!model) return choose();
    const { id } = await engine.call("threads.create", { ...model, prompt: defaultPrompt.value });
    draft.moveTo(draftOf(id));
    goToThread(id);
    await sendDraft(id, tab);
  });
}
