// What to call each state of the host, and what mends it.

import type { HostState } from "../../../wasm/embed/api.gen";
import { unlock } from "../settings/unlock";
import { engine } from "../state/engine";
import type { Way } from "../thread/ways";
import { offerToConnect } from "./connect-form";

export const headlines: Record<HostState, string> = {
  none: "Your computer is not connected",
  connecting: "Looking for your computer",
  reachable: "Your computer is connected",
  away: "Your computer is away",
  revoked: "Your computer has revoked access",
  locked: "Your keys are locked",
};

async function tryAgain(): Promise<void> {
  if ((await engine.call("hosts.refresh", {})).state === "away") throw new Error("It still does not answer.");
}

export const remedies: Partial<Record<HostState, Way>> = {
  none: { label: "Connect", primary: true, run: offerToConnect },
  away: { label: "Try again", primary: true, run: tryAgain },
  revoked: { label: "Connect again", primary: true, run: offerToConnect },
  locked: { label: "Unlock", primary: true, run: async () => (await unlock()) && tryAgain() },
};
