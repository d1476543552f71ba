import { BobbinError, type Engine, type Handler, type Key, sendKey } from "../../wasm/embed";
import { newQueue } from "../queue";
import type { Keys } from "./keys";
import { stringsOf, tidyKey } from "./params";

/** Answers the methods that need the paired host's token, or a key, which the engine never holds. */
export function withHosts(engine: Engine, keys: Keys, rest: Handler): Handler {
  const answers = new Map(
    Object.entries({
      "hosts.connect": (params: unknown) => connect(engine, keys, params),
      "hosts.disconnect": async (params: unknown) => {
        stringsOf(params);
        const state = await engine.call("hosts.disconnect", {});
        await keys.keepOnlyToken(undefined);
        return state;
      },
      "hosts.copyConnection": (params: unknown) => copyConnection(engine, keys, params),
    }),
  );
  const inTurn = newQueue();
  return (method, params) => {
    const answer = answers.get(method);
    return answer ? inTurn<unknown>(() => answer(params)) : rest(method, params);
  };
}

/** The old token stays until the new one has been accepted. */
async function connect(engine: Engine, keys: Keys, params: unknown) {
  const given = stringsOf(params, ["url", "token"]);
  const token = tidyToken(given.token);
  const { url } = await engine.call("hosts.find", { url: given.url });
  const before = await keys.token(url).catch(unlessDamaged);
  await keys.setToken(url, token);
  try {
    const host = await engine.call("hosts.attach", { url });
    await keys.keepOnlyToken(url);
    return host;
  } catch (error) {
    await keys.setToken(url, before?.key);
    throw error;
  }
}

function unlessDamaged(error: unknown): Key | undefined {
  if (error instanceof BobbinError && error.kind === "corrupt") return undefined;
  throw error;
}

function tidyToken(pasted: string): string {
  try {
    return tidyKey(pasted);
  } catch {
    throw new BobbinError("invalid", "That is not a token. Paste what `bobbin token new NAME --browser` prints.");
  }
}

async function copyConnection(engine: Engine, keys: Keys, params: unknown) {
  const { connection } = stringsOf(params, ["connection"]);
  const { baseUrl } = await engine.call("connections.get", { connection });
  const saved = await keys.get(connection);
  if (saved && saved.origin !== new URL(baseUrl).origin) {
    throw new BobbinError("conflict", `Nothing was copied: the key was saved for ${saved.origin}. Enter it again.`);
  }
  await engine.call("hosts.copyConnection", { connection });
  if (!saved) return {};
  const token = await keys.token((await engine.call("hosts.get", {})).url ?? "");
  if (!token) throw new BobbinError("unauthorized", "The key was not copied. Connect to the host again.");
  await sendKey(token, connection, saved.key);
  return {};
}
