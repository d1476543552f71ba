import { LogIn, RefreshCw, Timer, Trash2 } from "lucide";
import { useEffect, useState } from "preact/hooks";
import type { MCPChange, MCPServer, MCPState, MCPTool, MCPUse } from "../../../wasm/embed/api.gen";
import { inExtension, runSignIn, signInCallback } from "../host";
import { unlock, whenUnlocked } from "../settings/unlock";
import { engine } from "../state/engine";
import { vault } from "../state/overview";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { confirmDanger, DialogForm, openDialog } from "../ui/dialog";
import { Switch, TextField } from "../ui/fields";
import { Fold } from "../ui/fold";
import { Menu } from "../ui/menu";
import { attempt } from "../ui/notices";

const states: Record<MCPState, string> = {
  off: "Off",
  idle: "Connects when needed",
  connecting: "Connecting…",
  ready: "Connected",
  unauthorized: "Not signed in",
  failed: "Not working",
};

const uses: Record<MCPUse, string> = { off: "Off", ask: "Ask", trust: "Trust" };

const mostToolsShown = 100;

type Change = (change: Omit<MCPChange, "server">) => Promise<unknown>;

export function Server({ server }: { server: MCPServer }) {
  const { name, state, tools } = server;
  const action = useAction();
  const change: Change = (change) => engine.call("mcp.update", { server: name, ...change });
  const refresh = () => action.run(() => check(name), "refresh");
  useEffect(() => {
    // Its state and its tools are otherwise those of an earlier day.
    if (state === "idle" && vault.value?.state !== "locked") void refresh();
  }, []);
  const startSignIn = () => action.run(() => signIn(name), "signIn");
  const turn = (on: boolean) => attempt(() => change({ off: !on }).then(on ? refresh : undefined));
  const canSignIn = inExtension && !server.stdio && state !== "off";
  const items = () => [
    { label: "Check now", icon: RefreshCw, run: refresh },
    ...(canSignIn ? [{ label: "Sign in", icon: LogIn, run: startSignIn }] : []),
    { label: "Time limit", icon: Timer, run: () => editTimeLimit(server, change) },
    { label: "Remove", icon: Trash2, run: () => remove(name) },
  ];
  return (
    <section class="group mcp-server" aria-label={name}>
      <div class="pack-row">
        <Switch label={name} hint={`${states[state]} · ${server.address}`} on={!server.off} onChange={turn} />
        <Menu label={`Actions for ${name}`} items={items} />
      </div>
      {(server.problem || action.error) && (
        <div class="stack tight mcp-part">
          <p class="hint attention">{server.problem}</p>
          {state === "unauthorized" && !inExtension && (
            <p class="hint">
              Sign in with <code>bobbin servers login</code> on the host, or add it again with a token.
            </p>
          )}
          <div class="buttons">
            {state === "unauthorized" && canSignIn && (
              <Button look="primary" busy={action.busy === "signIn"} onClick={startSignIn}>
                Sign in
              </Button>
            )}
            <Button busy={action.busy === "refresh"} onClick={refresh}>
              Try again
            </Button>
          </div>
          <ErrorNote text={action.error} />
        </div>
      )}
      {!inExtension && (
        <Switch
          label="Paired browsers may use it"
          on={Boolean(server.paired)}
          onChange={(paired) => attempt(() => change({ paired }))}
        />
      )}
      {tools.length > 0 && (
        <Fold class="mcp-tools" head={<ToolCount tools={tools} />}>
          {() => <Tools tools={tools} change={change} />}
        </Fold>
      )}
      {tools.length === 0 && state === "ready" && <p class="mcp-part hint">It has no tools.</p>}
    </section>
  );
}

async function check(server: string): Promise<void> {
  if (vault.value?.state !== "locked" || (await unlock())) await engine.call("mcp.refresh", { server });
}

async function signIn(server: string): Promise<void> {
  const page = await whenUnlocked(() => engine.call("mcp.signIn", { server, redirect: signInCallback() }));
  await engine.call("mcp.finishSignIn", { server, url: await runSignIn(page.url) });
}

function remove(server: string): void {
  confirmDanger({
    title: `Remove ${server}?`,
    text: "Threads lose its tools. Its tokens and your choices are deleted.",
    verb: "Remove",
    work: () => engine.call("mcp.remove", { server }),
  });
}

function editTimeLimit({ timeout }: MCPServer, change: Change): void {
  openDialog("Time limit", (close) => <TimeLimit seconds={timeout} change={change} close={close} />);
}

function TimeLimit({ seconds, change, close }: { seconds: number; change: Change; close(): void }) {
  const [typed, setTyped] = useState(String(seconds));
  const save = () => change({ timeout: /^\s*\d{1,9}\s*s?\s*$/.test(typed) ? Number.parseInt(typed, 10) : 0 });
  return (
    <DialogForm verb="Save" work={save} close={close}>
      <TextField label="Seconds for one call" value={typed} onInput={setTyped} />
    </DialogForm>
  );
}

function ToolCount({ tools }: { tools: MCPTool[] }) {
  const count = (use: MCPUse) => tools.filter((tool) => tool.use === use).length;
  const changed = tools.filter((tool) => tool.changed).length;
  return (
    <span class="grow">
      {tools.length - count("off")} of {tools.length} {tools.length === 1 ? "tool" : "tools"} on
      {count("trust") > 0 && `, ${count("trust")} trusted`}
      {changed > 0 && <span class="attention">, {changed} changed</span>}
    </span>
  );
}

function Tools({ tools, change }: { tools: MCPTool[]; change: Change }) {
  const [filter, setFilter] = useState("");
  const wanted = filter.trim().toLowerCase();
  const matching = tools.filter(({ name, description }) =>
    `${name} ${description ?? ""}`.toLowerCase().includes(wanted),
  );
  const choose = (chosen: MCPTool[]) => (use: MCPUse) =>
    attempt(() => change({ use, tools: chosen.map(({ name }) => name) }));
  const [first] = matching;
  const common = matching.every(({ use }) => use === first?.use) ? first?.use : undefined;
  return (
    <>
      {tools.length > 8 && <TextField label="Find a tool" value={filter} onInput={setFilter} />}
      <ul>
        {matching.length > 1 && (
          <li>
            <UseChoice
              label={wanted ? `All ${matching.length} found` : "All tools"}
              use={common}
              choose={choose(matching)}
            />
          </li>
        )}
        {matching.slice(0, mostToolsShown).map((tool) => (
          <li key={tool.name}>
            <UseChoice label={tool.name} use={tool.use} choose={choose([tool])} />
            {tool.changed && <p class="hint attention">The server has changed it since you trusted it.</p>}
            <p class="hint mcp-description" title={tool.description}>
              {tool.description}
            </p>
          </li>
        ))}
      </ul>
      {!first && <p class="hint">No tool matches.</p>}
      {matching.length > mostToolsShown && (
        <p class="hint">{matching.length - mostToolsShown} more. Find them by name.</p>
      )}
    </>
  );
}

function UseChoice({ label, use, choose }: { label: string; use: MCPUse | undefined; choose(use: MCPUse): unknown }) {
  return (
    <label class="field mcp-use">
      <strong>{label}</strong>
      <select
        aria-label={label}
        value={use ?? ""}
        onChange={({ currentTarget }) => {
          const chosen = currentTarget.value as MCPUse;
          // It shows only what is saved.
          currentTarget.value = use ?? "";
          choose(chosen);
        }}
      >
        {!use && (
          <option value="" disabled>
            Mixed
          </option>
        )}
        {Object.entries(uses).map(([id, name]) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
