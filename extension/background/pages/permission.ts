// The two switches and the user's approvals. Nothing in a call can stand in for either.
import type { GrantKind, Question, Settings } from "../../../wasm/embed/api.gen";
import { Halt, type Run } from "./call";
import { isKnown, noteAllowed } from "./known";
import { readSettings } from "./settings";
import { Blocked, isBlocked, siteOf } from "./sites";
import { Stored, withNewest } from "./stored";

const QUESTIONS_KEPT = 200;

export type Need = "read" | "open" | "navigate" | "act";

const NEEDS: Record<Need, { switches: ("pageRead" | "pageAct")[]; purpose: string }> = {
  read: { switches: ["pageRead"], purpose: "read this page" },
  open: { switches: ["pageRead"], purpose: "open and read a page" },
  navigate: { switches: ["pageRead", "pageAct"], purpose: "change one of your tabs" },
  act: { switches: ["pageRead", "pageAct"], purpose: "click and type on this page" },
};

/** One thing that the user may be asked to allow. */
export interface Proposal {
  text: string;
  detail?: string | undefined;
  tab?: number | undefined;
  /** All that an approval is tied to. If any of it changes, the approval is void. */
  subject: unknown[];
  /** Where it happens. */
  origin: string;
  /** The origins that it carries the model's words to. */
  reaches: string[];
  /** What it may do beyond looking. */
  risk?: GrantKind | undefined;
  /** Runs if a question is asked. */
  onAsk?: () => Promise<unknown>;
}

const asked = new Stored<{ token: string; digest: string }[]>("session", "pages.approvals", []);

/** For the middle of a step, where it is too late to ask. */
export async function switchesAreOn(run: Run, need: Need): Promise<boolean> {
  const settings = await readSettings(run);
  return NEEDS[need].switches.every((name) => settings[name] === true);
}

/** Ends the call with a question unless the switches are on. */
export async function requireSwitches(run: Run, need: Need): Promise<Settings> {
  await spendToken(run);
  return checkSwitches(await readSettings(run), need);
}

function checkSwitches(settings: Settings, need: Need): Settings {
  const { switches, purpose } = NEEDS[need];
  const off = switches.filter((name) => settings[name] !== true);
  if (off.length === 0) return settings;
  const state =
    off.length === 2 ? "Page reading and acting are" : off[0] === "pageRead" ? "Page reading is" : "Acting on pages is";
  const text = `Bobbin needs to ${purpose}. ${state} off.`;
  throw new Halt({ outcome: "question", question: { kind: "switch", text, switches: off } });
}

/** Ends the call with a question unless the proposal needs no approval or has it, by the settings as last read. */
export async function requireLeave(run: Run, need: Need, proposal: Proposal): Promise<void> {
  const { origin, reaches, risk, subject, detail, tab } = proposal;
  const settings = checkSwitches(run.progress.settings ?? (await readSettings(run)), need);
  if ([origin, ...reaches].some((each) => isBlocked(settings, each))) throw new Blocked();
  if (settings.approval === "full") return;

  const strangers: string[] = [];
  for (const each of new Set(reaches)) if (!(await isKnown(run, each))) strangers.push(each);
  const kind = risk ?? "visit";
  const granted = settings.grants?.some((grant) => grant.origin === origin && grant.kind === kind);
  const ownQuestion = !granted && (risk !== undefined || settings.approval === "ask");
  if (!ownQuestion && strangers.length === 0) return;

  const others = strangers.filter((each) => each !== origin).map(siteOf);
  const text =
    others.length > 0 ? `${proposal.text} It involves ${others.join(", ")}, which you have not named.` : proposal.text;
  const always = ownQuestion ? { origin, kind } : { origin: strangers[0] ?? origin, kind: "visit" as const };
  const question = { kind: "approval" as const, text, detail, tab, ...(always.origin !== "null" && { always }) };
  await requireAnswer(run, question, subject, proposal.onAsk);
  if (strangers.length > 0)
    await noteAllowed(
      run,
      strangers.filter((each) => each !== "null"),
    );
}

/** Ends the call with the question, unless the user has just allowed it for this very subject. */
export async function requireAnswer(
  run: Run,
  question: Omit<Question, "id">,
  subject: unknown[],
  onAsk?: () => Promise<unknown>,
): Promise<void> {
  const digest = await digestOf([run.call.thread, ...subject]);
  if (run.progress.granted === digest) return;
  const token = crypto.randomUUID();
  await asked.update((list) => withNewest(list, { token, digest }, QUESTIONS_KEPT));
  await onAsk?.();
  throw new Halt({ outcome: "question", question: { ...question, token } });
}

async function spendToken({ call: { approval: token }, progress }: Run): Promise<void> {
  if (!token || "granted" in progress) return;
  await asked.update((list) => {
    progress.granted = list.find((entry) => entry.token === token)?.digest;
    return list.filter((entry) => entry.token !== token);
  });
}

async function digestOf(subject: unknown[]): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(subject));
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
}
