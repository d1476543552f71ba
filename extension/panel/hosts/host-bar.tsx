import { Monitor } from "lucide";
import type { Thread } from "../../../wasm/embed/api.gen";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { attempt } from "../ui/notices";
import { chooseCommands } from "./commands-dialog";
import { offerMove } from "./move-dialog";
import { Progress } from "./progress";
import { host, moveOf } from "./state";

/** What of a thread runs on the host, above the composer. */
export function HostBar({ thread }: { thread: Thread }) {
  const move = moveOf(thread.id);
  return <div class="column host-dock">{move ? <Progress move={move} /> : <Place thread={thread} />}</div>;
}

function Place({ thread }: { thread: Thread }) {
  if (!host.value || thread.moving) return null;
  const there = thread.place === "host";
  const commands =
    host.value.state === "reachable" ? "Commands run on your computer" : "Commands cannot reach your computer";
  return (
    <div class="row hint">
      <Icon of={Monitor} />
      <span class="one-line grow">{there ? "Runs on your computer" : commands}</span>
      <Button class="link" onClick={() => (there ? attempt(() => offerMove(thread)) : chooseCommands(thread.id))}>
        {there ? "Bring back" : "Change"}
      </Button>
    </div>
  );
}
