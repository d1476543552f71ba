// The two switches and the user's approvals. Nothing in a call can stand in for either.
import type { Settings } from "../../../wasm/embed/api.gen";
import { Client } from "../../../wasm/embed/client";
import { failure, Halt, type Run } from "./call";
import { Stored, withNewest } from "./stored";

const SETTINGS_MS = 10_000;
const QUESTIONS_KEPT = 200;

export type Need = "read" | "open" | "navigate" | "act";

const NEEDS: Record<Need, { switches: ("pageRead" | "pageAct")[]; purpose: string }> = {
  read: { switches: ["pageRead"], purpose: "read this page" },
  open: { switches: ["pageRead"], purpose: "open and read a page" },
  navigate: { switches: ["pageRead", "pageAct"], purpose: "load another page in your tab" },
  act: { switches: ["pageRead", "pageAct"], purpose: "click and type on this page" },
};

/** One thing that the user may be asked to allow. */
export interface Proposal {
  text: string;
  detail?: string;
  /** All that an approval is tied to. If any of it changes, the approval is void. */
  subject: unknown[];
}

const asked = new Stored<{ token: string; digest: string }[]>("session", "pages.approvals", []);
/** The digest of what each call's token stood for. The token is spent by then. */
const granted = new WeakMap<Run, string | undefined>();

export async function readSettings(run: Run): Promise<Settings> {
  const channel = new BroadcastChannel("bobbin");
  const client = new Client(channel);
  const timer = setTimeout(() => client.close(), SETTINGS_MS);
  try {
    return await run.step(() => client.call("settings.get", {}));
  } catch (error) {
    throw error instanceof Halt
      ? error
      : failure("The page switches could not be read, so nothing was done. Try again.");
  } finally {
    clearTimeout(timer);
    client.close();
    channel.close();
  }
}

/** For the middle of a step, where it is too late to ask. */
export async function switchesAreOn(run: Run, need: Need): Promise<boolean> {
  const settings = await readSettings(run);
  return NEEDS[need].switches.every((name) => settings[name] === true);
}

/** Ends the call with a question unless the switches are on. */
export async function requireSwitches(run: Run, need: Need): Promise<Settings> {
  await spendToken(run);
  const settings = await readSettings(run);
  const { switches, purpose } = NEEDS[need];
  const off = switches.filter((name) => settings[name] !== true);
  if (off.length === 0) return settings;
  const state =
    off.length === 2 ? "Page reading and acting are" : off[0] === "pageRead" ? "Page reading is" : "Acting on pages is";
  const text = `Bobbin needs to ${purpose}. ${state} off.`;
  throw new Halt({ outcome: "question", question: { kind: "switch", text, switches: off } });
}

/** Ends the call with a question unless the switches are on and the proposal needs no approval or has it. */
export async function requireLeave(run: Run, need: Need, { subject, ...shown }: Proposal): Promise<void> {
  const { approval } = await requireSwitches(run, need);
  if (approval === "full" || approval === "auto") return;
  const digest = await digestOf([run.call.thread, ...subject]);
  if (granted.get(run) === digest) return;
  const token = crypto.randomUUID();
  await asked.update((list) => withNewest(list, { token, digest }, QUESTIONS_KEPT));
  throw new Halt({ outcome: "question", question: { kind: "approval", ...shown, token } });
}

async function spendToken(run: Run): Promise<void> {
  const token = run.call.approval;
  if (!token || granted.has(run)) return;
  await asked.update((list) => {
    granted.set(run, list.find((entry) => entry.token === token)?.digest);
    return list.filter((entry) => entry.token !== token);
  });
}

async function digestOf(subject: unknown[]): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(subject));
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).join();
}
