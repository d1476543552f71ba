import { engine } from "../state/engine";
import { defaultModel } from "../state/models";
import { go } from "../state/route";
import { attempt } from "../ui/notices";

/** Opens a terminal on a new thread, which needs no model. */
export function openNewTerminal(): Promise<unknown> {
  return attempt(async () => {
    const { id } = await engine.call("threads.create", { ...defaultModel.value, title: "Terminal" });
    go({ screen: "terminal", thread: id });
  });
}
