import { Plus } from "lucide";
import { useState } from "preact/hooks";
import { inExtension } from "../host";
import { useLive } from "../scripts/state";
import { whenUnlocked } from "../settings/unlock";
import { engine } from "../state/engine";
import { go } from "../state/route";
import { ErrorNote } from "../ui/action";
import { Button } from "../ui/button";
import { DialogForm, openDialog } from "../ui/dialog";
import { Page } from "../ui/screen";
import { Server } from "./server";

const example = `{
  "mcpServers": {
    "notes": {
      "url": "https://…/mcp",
      "headers": {
        "Authorization": "Bearer …"
      }
    }
  }
}`;

export function ServersScreen() {
  const { value: list, error } = useLive(() => engine.call("mcp.list", {}), "mcp");
  const [skipped, setSkipped] = useState<string[]>([]);
  const add = () => openDialog("Add MCP servers", (close) => <AddForm close={close} onSkipped={setSkipped} />);
  return (
    <Page title="MCP servers" back={() => go({ screen: "settings" })}>
      <section class="stack tight">
        <p class="hint">
          Every thread can use the tools of these servers. Bobbin asks before each call, unless you trust that tool.
        </p>
        <div class="buttons">
          <Button icon={Plus} onClick={add}>
            Add servers
          </Button>
        </div>
        {[error, ...skipped].map((text) => (
          <ErrorNote key={text} text={text} />
        ))}
      </section>
      {list?.servers.map((server) => (
        <Server key={server.name} server={server} />
      ))}
    </Page>
  );
}

function AddForm({ close, onSkipped }: { close(): void; onSkipped(skipped: string[]): void }) {
  const [config, setConfig] = useState("");
  const add = async () => onSkipped((await whenUnlocked(() => engine.call("mcp.add", { config }))).skipped ?? []);
  return (
    <DialogForm verb="Add" work={add} close={close}>
      <div class="field">
        <label for="mcp-config">JSON or URL</label>
        <textarea
          id="mcp-config"
          class="mcp-config"
          placeholder={example}
          spellcheck={false}
          autocomplete="off"
          aria-describedby="mcp-config-hint"
          value={config}
          onInput={(event) => setConfig(event.currentTarget.value)}
        />
        <p id="mcp-config-hint" class="hint">
          Paste the JSON that a server’s instructions give for any client. No model sees its tokens.{" "}
          {inExtension ? "A browser cannot start a command." : "A command runs on the host, outside the sandbox."}
        </p>
      </div>
    </DialogForm>
  );
}
