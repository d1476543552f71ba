import { useState } from "preact/hooks";
import type { Thread } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { prompts } from "../state/overview";
import { DialogForm, openDialog } from "../ui/dialog";
import { SelectField } from "../ui/fields";

export function PromptField(props: { value: string; onChange(prompt: string): void }) {
  const saved = prompts.value.map(({ id = "", name }) => ({ id, name }));
  return <SelectField label="Saved prompt" options={[{ id: "", name: "None" }, ...saved]} {...props} />;
}

export function changePrompt(thread: Thread): void {
  openDialog("Prompt for this thread", (close) => <PromptChoice thread={thread} close={close} />);
}

function PromptChoice({ thread, close }: { thread: Thread; close(): void }) {
  const [prompt, setPrompt] = useState(prompts.value.find(({ id }) => id === thread.prompt)?.id ?? "");
  return (
    <DialogForm verb="Use" work={() => engine.call("threads.update", { thread: thread.id, prompt })} close={close}>
      <PromptField value={prompt} onChange={setPrompt} />
      <p class="hint">It holds from the next request on. Prompts are kept in Settings, under Instructions.</p>
    </DialogForm>
  );
}
