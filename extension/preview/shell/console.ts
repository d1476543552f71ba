import { own, withPaths } from "./files";
import { log, post } from "./host";

const levels = { error: "error", warn: "warn", log: "log", info: "log" } as const;
const mostFrames = 4;

export function watchConsole(): void {
  for (const [name, level] of Object.entries(levels)) {
    const native = Reflect.get(console, name);
    Reflect.set(console, name, (...values: unknown[]) => {
      log(level, withPaths(values.map(describe).join(" ")));
      native(...values);
    });
  }
  console.assert = (holds, ...values) => void (holds || console.error("Assertion failed:", ...values));
  addEventListener("error", ({ error, message, filename, lineno, colno }) => {
    const text = error instanceof Error ? `Uncaught ${describe(error)}` : message;
    const place =
      !filename.startsWith("blob:") || text.includes(filename) ? "" : `\n    at ${filename}:${lineno}:${colno}`;
    log("error", withPaths(text + place));
  });
  addEventListener("unhandledrejection", ({ reason }) =>
    log("error", withPaths(`Uncaught (in promise) ${describe(reason)}`)),
  );
  addEventListener("securitypolicyviolation", ({ blockedURI: url, effectiveDirective }) => {
    // A reference that a script put into the page is tried as written, before the shell mends it.
    if (!url.includes("://") || own(url)) return;
    log("error", `${url} was not loaded: a preview has no network.`);
    if (effectiveDirective !== "frame-src") post({ type: "blocked", url });
  });
}

function describe(value: unknown): string {
  try {
    if (value instanceof Error) {
      const frames = (value.stack ?? "")
        .split("\n")
        .filter((line) => /^\s+at /.test(line) && !line.includes("preview-shell.js"));
      return [`${value.name}: ${value.message}`, ...frames.slice(0, mostFrames)].join("\n");
    }
    if (value instanceof Element) return `<${value.localName}>`;
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}
