// The least that a worker could do in the engine's place. Each floor answers with its milliseconds.
import type { WorkerFileHandle } from "../../../wasm/embed/opfs";
import { startProgram } from "../../../wasm/embed/runtime";

async function openFile(name: string) {
  const root = await navigator.storage.getDirectory();
  return ((await root.getFileHandle(name, { create: true })) as WorkerFileHandle).createSyncAccessHandle();
}

/** Starts the program in bare/. */
export async function bareStart(): Promise<number> {
  const began = performance.now();
  const host = { handle: await openFile("bare.db"), text: "" };
  await startProgram({ wasm: "bare.wasm", host, imports: () => ({}), onEnd: () => {} });
  const took = performance.now() - began;
  host.handle.close();
  if (host.text !== "opened") throw new Error("the bare program did not read its row");
  return took;
}

interface ToolCall {
  id: string;
  type: string;
  function: { name: string; arguments: string };
}

/** Plays a turn from its first request, with one flushed write for each reply and each tool's result. */
export async function plainTurn(url: string, request: { messages: object[] }, result: string): Promise<number> {
  const began = performance.now();
  const log = await openFile("plain.log");
  log.truncate(0);
  let at = 0;
  const keep = (message: object) => {
    request.messages.push(message);
    at += log.write(new TextEncoder().encode(JSON.stringify(message)), { at });
    log.flush();
  };
  for (;;) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
    const call = callIn(await response.text());
    keep({ role: "assistant", tool_calls: call && [call] });
    if (!call) break;
    keep({ role: "tool", tool_call_id: call.id, content: result });
  }
  log.close();
  return performance.now() - began;
}

function callIn(stream: string): ToolCall | undefined {
  let call: ToolCall | undefined;
  for (const event of stream.split("\n\n")) {
    if (!event.startsWith("data: {")) continue;
    const part: ToolCall | undefined = JSON.parse(event.slice("data: ".length)).choices[0]?.delta.tool_calls?.[0];
    if (part && call) call.function.arguments += part.function.arguments;
    else if (part) call = { id: part.id, type: part.type, function: part.function };
  }
  return call;
}
