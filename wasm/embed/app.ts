import { decodeJSON, encodeJSON } from "./json";

/** Runs the tools that live outside the engine. */
export interface App {
  /** The tools that it can run. The engine offers a model only those. */
  tools: string[];
  /**
   * Runs one attempt, never the same one twice, and resolves to its report:
   * `{outcome, text?, page?, question?}`. A rejection means that the outcome is unknown.
   */
  call(call: AppCall, signal: AbortSignal): Promise<unknown>;
  /** Resolves once no work of an older epoch of the thread can act any more. */
  fence(thread: string, epoch: number): Promise<unknown>;
}

/** One attempt at a tool, or at one step of a tool. */
export interface AppCall {
  thread: string;
  attempt: string;
  epoch: number;
  name: string;
  args: unknown;
  shared?: { tab: number; message: number };
  /** The sites that the user has named or shared in the thread, as hosts or origins. */
  sites?: string[];
  /** The origins of the paired host, which no tool may reach. */
  hosts?: string[];
  approval?: string;
}

/** The JavaScript half of wasm/app.go. Its functions are async so that they never throw into Go. */
export function appHost(app: App) {
  return {
    tools: app.tools,
    call: async (call: Uint8Array, signal: AbortSignal) => encodeJSON(await app.call(decodeJSON(call), signal)),
    fence: async (thread: string, epoch: number) => app.fence(thread, epoch),
  };
}
