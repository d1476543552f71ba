// All that needs the SDK, which is loaded when a server is first used.
import type { MCPSession } from "../../wasm/embed";
import { SignIns } from "./oauth";
import type { Records } from "./records";
import { openSession } from "./session";
import { Wire } from "./wire";

export function connector(records: Records, version: string) {
  const signIns = new SignIns(records);
  const open = async (key: string, signal: AbortSignal): Promise<MCPSession> =>
    openSession(new Wire(key, await records.read(key), records, signIns), version, signal);
  return { signIns, open };
}
