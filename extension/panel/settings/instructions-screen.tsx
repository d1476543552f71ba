import { Pencil, Plus, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import type { Prompt } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { prompts, settings } from "../state/overview";
import { go } from "../state/route";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, DialogForm, openDialog } from "../ui/dialog";
import { TextArea, TextField } from "../ui/fields";
import { Page } from "../ui/screen";

export function InstructionsScreen() {
  const standing = settings.value?.instructions;
  const edit = () => openDialog("Standing instructions", (close) => <StandingForm close={close} />);
  return (
    <Page title="Instructions" back={() => go({ screen: "settings" })}>
      <section>
        <h2>In every thread</h2>
        <div class="group">
          <div class="setting compact">
            <div class="grow">
              <strong>Standing instructions</strong>
              <p class="hint two-lines" dir="auto">
                {standing || "None yet. Say who you are, or how you like your answers."}
              </p>
            </div>
            <IconButton icon={Pencil} label="Edit standing instructions" onClick={edit} />
          </div>
        </div>
      </section>
      <section>
        <div class="section-head">
          <h2>Saved prompts</h2>
          <Button look="quiet" icon={Plus} onClick={() => editPrompt({ name: "", text: "" })}>
            Add prompt
          </Button>
        </div>
        <ul class="group">
          {prompts.value.map((prompt) => (
            <PromptRow key={prompt.id} prompt={prompt} />
          ))}
          {prompts.value.length === 0 && (
            <li class="setting hint">A saved prompt gives a role or rules to the threads that you choose it for.</li>
          )}
        </ul>
      </section>
    </Page>
  );
}

function StandingForm({ close }: { close(): void }) {
  const [instructions, setInstructions] = useState(settings.value?.instructions ?? "");
  return (
    <DialogForm verb="Save" work={() => engine.call("settings.set", { instructions })} close={close}>
      <TextArea
        label="Instructions"
        hint="Sent to the model in every thread."
        value={instructions}
        onInput={setInstructions}
      />
    </DialogForm>
  );
}

function PromptRow({ prompt }: { prompt: Prompt }) {
  const remove = () =>
    confirmDanger({
      title: "Delete this prompt?",
      text: `Threads that use “${prompt.name}” go on without it.`,
      verb: "Delete",
      work: () => engine.call("prompts.delete", { prompt: prompt.id ?? "" }),
    });
  return (
    <li class="setting compact">
      <div class="grow" dir="auto">
        <strong>{prompt.name}</strong>
        <p class="hint two-lines">{prompt.text}</p>
      </div>
      <IconButton icon={Pencil} label={`Edit ${prompt.name}`} onClick={() => editPrompt(prompt)} />
      <IconButton icon={Trash2} label={`Delete ${prompt.name}`} onClick={remove} />
    </li>
  );
}

function editPrompt(prompt: Prompt): void {
  openDialog(prompt.id ? "Edit prompt" : "Add a prompt", (close) => <PromptForm prompt={prompt} close={close} />);
}

function PromptForm({ prompt, close }: { prompt: Prompt; close(): void }) {
  const [name, setName] = useState(prompt.name);
  const [text, setText] = useState(prompt.text);
  return (
    <DialogForm verb="Save" work={() => engine.call("prompts.put", { ...prompt, name, text })} close={close}>
      <TextField label="Name" value={name} onInput={setName} />
      <TextArea label="Prompt" hint="Added to Bobbin’s own system prompt." value={text} onInput={setText} />
    </DialogForm>
  );
}
