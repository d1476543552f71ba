import { baseUrl } from "../preview/policy";
import { type Line, PreviewRun } from "../preview/run";
import { fileAt, type Report, type ToolContext } from "./document-tool";

const patienceMilliseconds = 8000;
const stuck = `did not answer in ${patienceMilliseconds / 1000} seconds. Look for a loop that never ends.`;
const mostRedirects = 5;

interface Args {
  path: string;
  room: { chars: number };
}

/** Runs a page where nobody sees it, and tells the model what came of that. */
export function preview(args: Args, context: ToolContext): Promise<Report> {
  // One at a time, since a loop in one page would stop all the others.
  return navigator.locks.request("preview", { signal: context.ended }, () => runPage(args, context));
}

async function runPage({ path, room }: Args, context: ToolContext): Promise<Report> {
  await fileAt(path, context);
  const { promise, resolve } = Promise.withResolvers<Report>();
  const earlier: Line[] = [];
  let run: PreviewRun;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let caveat = "";
  let redirects = 0;

  const finish = (outcome: Report["outcome"], account: string, text?: string) =>
    resolve({ outcome, text: [account + caveat, ...details(lines(), run.dropped, text, room.chars)].join("\n") });
  const lines = () => [...earlier, ...run.lines];
  const start = (page: string, tail = "") => {
    run = new PreviewRun({
      ...context,
      base: baseUrl({ unseen: true, hosts: [] }),
      path: page,
      tail,
      unseen: true,
      on(event) {
        if (event.type === "started") {
          clearTimeout(timer);
          timer = setTimeout(() => finish("error", `${path} ${stuck}`), patienceMilliseconds);
          if (!event.scripts)
            caveat = " Its scripts were NOT run, as this browser cannot seal a preview: only the user can run them.";
        } else if (event.type === "open" && ++redirects <= mostRedirects) {
          earlier.push(...run.lines, {
            level: "log",
            text: `The page went on to ${event.path}${event.tail}.`,
            count: 1,
          });
          run.close();
          start(event.path, event.tail);
        } else if (event.type === "open" || event.type === "left") {
          finish("error", `${path} keeps reloading or tries to leave the preview, so it shows nothing.`);
        } else if (event.type === "failed") {
          finish("error", event.reason);
        } else if (event.type === "text") {
          const errors = lines().filter(({ level }) => level === "error").length;
          const tally = errors === 0 ? "no errors" : `${errors} error${errors === 1 ? "" : "s"}`;
          finish(
            "ok",
            `${path} loaded with ${tally}.`,
            `Title: ${event.title}\nText:\n${event.text || "(The page shows no text.)"}`,
          );
        }
      },
    });
    Object.assign(run.frame, { width: "1024", height: "768" });
    document.body.append(run.frame);
    // This document never draws, and a frame that has no layout has no rendered text.
    run.frame.getBoundingClientRect();
  };

  start(path);
  context.ended.addEventListener("abort", () => {
    clearTimeout(timer);
    run.close();
    resolve({ outcome: "stopped", text: "" });
  });
  return promise;
}

/** The console, errors first, and then the text in the room that is left. */
function details(lines: Line[], dropped: number, text: string | undefined, room: number): string[] {
  const ordered = [
    ...lines.filter(({ level }) => level === "error"),
    ...lines.filter(({ level }) => level !== "error"),
  ];
  const logged = ordered.map(({ level, text, count }) => `${level}: ${text}${count > 1 ? ` (${count} times)` : ""}`);
  if (dropped > 0) logged.push(`(${dropped} more lines are left out.)`);
  const console = logged.length > 0 ? [cut(`Console:\n${logged.join("\n")}`, room / 2)] : [];
  return text === undefined ? console : [...console, cut(text, room - (console[0]?.length ?? 0) - 300)];
}

function cut(text: string, room: number): string {
  const kept = Math.max(Math.floor(room), 100);
  return text.length <= kept
    ? text.toWellFormed()
    : `${text.slice(0, kept).toWellFormed()}\n(${text.length - kept} more characters.)`;
}
