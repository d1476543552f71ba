// Other agents on the paired host, which come in through `bobbin mcp`.

import { Bot } from "lucide";
import type { Agent, Thread } from "../../../wasm/embed/api.gen";
import { changeSettings } from "../settings/switches";
import { engine } from "../state/engine";
import { settings } from "../state/overview";
import { forkThread } from "../thread/history";
import { Button, CopyButton } from "../ui/button";
import { Switch } from "../ui/fields";
import { Icon } from "../ui/icon";
import { attempt } from "../ui/notices";

const command = "bobbin mcp";

export function AgentSwitch() {
  const on = settings.value?.otherAgents ?? false;
  return (
    <>
      <Switch
        label="Let other agents in"
        hint="Programs on that computer can use your pages, and give tasks to your model. Your switches and approvals apply."
        on={on}
        onChange={(otherAgents) => changeSettings({ otherAgents })}
      />
      {on && (
        <div class="host-settings">
          <p class="hint">Add this command to the agent as an MCP server.</p>
          <div class="row host-command">
            <code class="grow">{command}</code>
            <CopyButton text={command} label={`Copy ${command}`} />
          </div>
        </div>
      )}
    </>
  );
}

/** Whom a thread works for. It takes the composer's place where the agent makes the calls. */
export function AgentBar({ thread, agent: { name, drives } }: { thread: Thread; agent: Agent }) {
  const on = settings.value?.otherAgents ?? false;
  if (!on && !drives) return null;
  const active = thread.status === "running" || thread.status === "waiting";
  const stop = () => attempt(() => engine.call("turn.stop", { thread: thread.id }));
  const fork = () => attempt(() => forkThread(thread.id));
  return (
    <div class="column host-dock agent-dock">
      <div class="row hint">
        <Icon of={Bot} />
        <span class="grow">
          <bdi>{name}</bdi> {drives ? `${on ? "makes" : "made"} these calls` : "can read the replies and files"}
        </span>
        {on && (
          <Button class="link" onClick={() => changeSettings({ otherAgents: false })}>
            Turn off agents
          </Button>
        )}
      </div>
      {drives && (
        <div class="buttons">
          {on && (
            <Button disabled={!active} onClick={stop}>
              Stop this call
            </Button>
          )}
          <Button onClick={fork}>Go on in a fork</Button>
        </div>
      )}
    </div>
  );
}
