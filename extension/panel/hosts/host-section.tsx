import type { Host, HostState } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { threads } from "../state/overview";
import { count, siteOf } from "../text/format";
import { Ways } from "../thread/ways";
import { confirmDanger } from "../ui/dialog";
import { AgentSwitch } from "./agents";
import { ConnectForm } from "./connect-form";
import { Reason } from "./reason";
import { host } from "./state";
import { remedies } from "./trouble";

const marks: Record<HostState, [word: string, look: string]> = {
  none: ["", ""],
  connecting: ["Connecting", ""],
  reachable: ["Connected", "running"],
  away: ["Away", "waiting"],
  revoked: ["Revoked", "failed"],
  locked: ["Locked", "waiting"],
};

export function HostSection() {
  const paired = host.value;
  if (!paired) return null;
  return (
    <section>
      <h2>Your computer</h2>
      <div class="group">
        <div class="stack tight host-settings">
          {paired.state === "none" ? (
            <>
              <p class="hint">A thread can go on there with real tools, also while this browser is closed.</p>
              <ConnectForm />
            </>
          ) : (
            <Paired paired={paired} />
          )}
        </div>
        {paired.state !== "none" && paired.scope !== "runner" && <AgentSwitch />}
      </div>
    </section>
  );
}

function Paired({ paired: { state, url = "", reason } }: { paired: Host }) {
  const [word, look] = marks[state];
  const there = threads.value.filter(({ place }) => place === "host").length;
  const remedy = remedies[state];
  const held =
    there > 0 ? `It has ${count(there, "thread")} of yours.` : "Choose “Run on my computer” in a thread’s menu.";
  return (
    <>
      <div class="row">
        <strong class="one-line grow">{siteOf(url)}</strong>
        <span class={`hint status ${look}`} role="status">
          {word}
        </span>
      </div>
      <p class="hint">
        <Reason text={reason ?? held} />
      </p>
      <Ways
        key={state}
        ways={[...(remedy ? [remedy] : []), { label: "Disconnect", run: async () => disconnect(there) }]}
      />
    </>
  );
}

function disconnect(there: number): void {
  const left = ` It keeps ${count(there, "thread")} of yours, which you can use or bring back only after connecting again.`;
  confirmDanger({
    title: "Disconnect your computer?",
    text: `This browser forgets its token.${there > 0 ? left : ""} Keys that you have copied there stay there.`,
    verb: "Disconnect",
    work: () => engine.call("hosts.disconnect", {}),
  });
}
