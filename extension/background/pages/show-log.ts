// page_log: a tab's requests or its console.
import type { Room } from "../../page/protocol";
import { fitting, less } from "../../page/room";
import { masked, spellingsOf } from "../../page/spellings";
import { clip, fold, head, readable } from "../../page/text";
import { failure, type Report, type Run } from "./call";
import { withoutCredentials } from "./credentials";
import { keepRecording, withDebugger } from "./debugger";
import { type Exchange, logOf } from "./log";
import { savedSpellings } from "./passwords";
import { requireSwitches } from "./permission";
import { PageScript } from "./script";
import { FRAMES_SINCE, reachesFrames } from "./session";
import { isBlocked } from "./sites";
import { chooseTab } from "./tabs";
import { withTab } from "./turns";

const SUMMARY_CHARS = 220;
const UNHEARD = reachesFrames
  ? ""
  : ` Frames from other sites are left out: they need Chromium ${FRAMES_SINCE} or later.`;

interface LogArgs {
  tab?: number;
  log: "network" | "console";
  find?: string;
  request?: number;
  room: Room;
}

export async function showLog(run: Run, { tab: named, log: kind, find = "", request, room }: LogArgs): Promise<Report> {
  const settings = await requireSwitches(run, "read");
  const tab = await chooseTab(run, named);
  return withTab(run, tab, async () => {
    const [script, log] = [new PageScript(run, tab), logOf(tab.id)];
    for (const password of await script.ask("enteredPasswords")) log.passwords.add(password);
    await withDebugger(run, tab, async (session, part) => {
      keepRecording(tab);
      // Pages can detect this, so it waits until the console is asked for. The browser then tells of earlier messages.
      if (kind === "console") await part.step(() => session.everywhere("Runtime.enable"));
    });
    const spellings = [...savedSpellings(run), ...spellingsOf(log.passwords)];
    const clean = (text: string) => readable(withoutCredentials(masked(text, spellings)));
    const locked = run.passwords.filter(({ value }) => value === undefined).map(({ origin }) => origin);
    const isOpen = (url: string) => !isBlocked(settings, url) && !locked.includes(URL.parse(url)?.origin ?? "");
    const exchanges = [...log.exchanges.values()]
      .filter(({ url, from }) => isOpen(url) && isOpen(from))
      .sort((a, b) => a.number - b.number);
    const report = (text: string): Report => ({ outcome: "ok", text: `Tab ${tab.number}: ${text}`, page: script.page });

    if (request !== undefined) {
      const exchange = exchanges.find(({ number }) => number === request);
      if (!exchange) throw failure(`The log of tab ${tab.number} has no request ${request}. List it without request.`);
      const most = Math.min(room.chars, Math.floor(room.bytes / 2)) - SUMMARY_CHARS;
      const whole = [headline(exchange), "Sent:", ...exchange.sent, "Received:", ...exchange.received]
        .map(clean)
        .join("\n");
      return {
        ...report(`request ${request}, less its credentials.\n${head(whole, most)}`),
        whole: whole.length > most ? whole : undefined,
      };
    }
    const all =
      kind === "console"
        ? [...log.messages.values()]
            .filter(({ url }) => isOpen(url))
            .map(({ level, text, url }) => `${level}: ${text}${url && ` (${url})`}`)
        : exchanges
            .filter(({ asset, status = 0, failure }) => find || !asset || failure || status >= 400)
            .map(headline);
    const lines = all.map((line) => clip(clean(line), 500)).filter((line) => fold(line).includes(fold(find)));
    const shown = fitting(lines.toReversed(), less(room, UNHEARD, SUMMARY_CHARS)).reverse();
    const count = `${shown.length < lines.length ? `the last ${shown.length} of ` : ""}${lines.length}`;
    const account =
      kind === "console"
        ? `${count} console messages.`
        : `${count} requests. Give request for one's headers and bodies. The log holds what happened during actions, and from now on; reload with page_tabs to see the page load.`;
    return report([account + UNHEARD, ...shown].join("\n"));
  });
}

function headline({ number, method, url, status, failure }: Exchange): string {
  return `${number} ${method} ${status ?? failure ?? "pending"} ${url}`;
}
