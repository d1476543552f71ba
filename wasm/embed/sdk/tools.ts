import { Validator } from "@cfworker/json-schema";
import { limits } from "../api.gen";
import { decodeJSON } from "../json";
import { BobbinError, messageOf } from "../rpc";

/** A tool of the app's own. */
export interface Tool<Args = unknown> {
  /** Tells the model what it does, and when to use it. */
  description: string;
  /** A JSON Schema with `"type": "object"`. Arguments that do not fit go back to the model, and never reach `run`. */
  parameters: object;
  /**
   * Does the work, once the call is durable. A string goes to the model as it is, and anything else as JSON.
   * What it throws is the model's `error:`, unless it is an OutcomeUnknown.
   */
  run(args: Args, call: ToolCall): unknown;
  /**
   * Says what became of a call that a crash or `close` cut off. It must not act, and may be asked more than once.
   * Without it, or if it throws, the outcome is unknown. `args` is absent if they do not fit `parameters`, and for a
   * script's call with more than 1,000 bytes of them.
   */
  recover?(call: ToolCall & { args?: Args }): Recovery | Promise<Recovery>;
}

export interface ToolCall {
  /** No other call has it, and it is the same in `run`, in `recover` and after `turn.retry`. */
  id: string;
  thread: string;
  /** Fires when the turn is stopped or the engine closes. */
  signal: AbortSignal;
}

export type Recovery =
  /** It took effect, and this is what `run` would have returned. */
  | { outcome: "done"; result?: unknown }
  /** It failed, and the model is told so. */
  | { outcome: "failed"; message: string }
  /** It had no effect, and never will: `run` is called with the same id. */
  | { outcome: "notRun" }
  /** The thread is `interrupted` until `turn.retry` or `turn.continue`. */
  | { outcome: "unknown" };

/** Thrown by a tool that cannot tell whether it took effect, as after a timeout. */
export class OutcomeUnknown extends Error {
  override readonly name = "OutcomeUnknown";
}

/** The JSON of transcript.Report. */
interface Report {
  outcome: "ok" | "error" | "unknown" | "unsent";
  text?: string;
}

type Call = ToolCall & { args?: unknown };

/** @internal The JavaScript half of wasm/tools.go. */
export class AppTools {
  readonly declared: object[];
  readonly #running = new Set<Promise<unknown>>();

  constructor(tools: Record<string, Tool>) {
    if (Array.isArray(tools))
      throw new BobbinError("invalid", 'The option "tools" must be an object of tools by name.');
    this.declared = Object.entries(tools).map(([name, tool]) => {
      try {
        return this.#declare(name, tool);
      } catch (error) {
        throw new BobbinError("invalid", `The tool ${JSON.stringify(name)} cannot be offered: ${messageOf(error)}.`);
      }
    });
  }

  /** The next engine must not ask about a call that is still running. */
  drained(): Promise<unknown> {
    return Promise.allSettled(this.#running);
  }

  #declare(name: string, tool: Tool) {
    if (typeof tool?.run !== "function" || typeof tool.description !== "string" || !tool.parameters) {
      throw new Error("it needs a description, parameters and a function run");
    }
    const schema = JSON.stringify(tool.parameters);
    const validator = new Validator(JSON.parse(schema), "2020-12");
    return {
      name,
      description: tool.description,
      schema,
      run: bridged((call) => {
        const running = run(tool, validator, call).finally(() => this.#running.delete(running));
        this.#running.add(running);
        return running;
      }),
      recover: tool.recover && bridged((call) => recover(tool, validator, call)),
    };
  }
}

function bridged(answer: (call: Call) => Promise<Report>) {
  return async (encoded: Uint8Array, signal: AbortSignal): Promise<Uint8Array> => {
    // Deferred, so that a tool can call the engine.
    await undefined;
    const { outcome, text } = await answer({ ...decodeJSON<Call>(encoded), signal });
    // The core cuts it at the limit too, and says so.
    return new TextEncoder().encode(JSON.stringify({ outcome, text: text?.slice(0, limits.stepBytes + 1) }));
  };
}

async function run(tool: Tool, validator: Validator, { args, ...call }: Call): Promise<Report> {
  try {
    const fault = faultOf(validator, args);
    return fault ? { outcome: "error", text: fault } : success(await tool.run(args, call));
  } catch (error) {
    return { outcome: error instanceof OutcomeUnknown ? "unknown" : "error", text: messageOf(error) };
  }
}

async function recover(tool: Tool, validator: Validator, call: Call): Promise<Report> {
  // They may have fitted the schema of the app's version before this one, so only the app knows whether it ran.
  const args = call.args === undefined || faultOf(validator, call.args) ? undefined : call.args;
  const answer = await tool.recover?.({ ...call, args });
  switch (answer?.outcome) {
    case "done":
      return success(answer.result);
    case "failed":
      return { outcome: "error", text: String(answer.message) };
    case "notRun":
      return { outcome: "unsent" };
    default:
      return { outcome: "unknown", text: "The call was cut off, and the app does not know whether it took effect." };
  }
}

const faultsTold = 8;

function faultOf(validator: Validator, args: unknown): string | undefined {
  const { valid, errors } = validator.validate(args);
  if (valid) return undefined;
  const faults = errors.slice(0, faultsTold).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
  return `The arguments do not fit the tool's schema, so nothing was done. Correct them.\n${faults.join("\n")}`;
}

// The tool has acted, so a result that cannot be shown is no error: the model would try again.
function success(result: unknown): Report {
  try {
    return { outcome: "ok", text: (typeof result === "string" ? result : JSON.stringify(result)) || "Done." };
  } catch (error) {
    return { outcome: "ok", text: `Done, but the result cannot be shown: ${messageOf(error)}` };
  }
}
