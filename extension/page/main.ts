import { thisPage } from "./address";
import { identity, listenForFrames } from "./frames";
import { takeShownLinks } from "./line";
import { operations } from "./operations";
import { Refusal, type Reply, type Request } from "./protocol";
import { idCount } from "./refs";
import { rememberPasswords } from "./secrets";

async function answer({ operation, args, meantFor, passwords }: Request): Promise<string> {
  let result: Pick<Reply<unknown>, "value" | "refusal"> = {};
  rememberPasswords(passwords ?? []);
  try {
    const run = operations[operation as keyof typeof operations] as (args: unknown) => unknown;
    if ((meantFor ?? identity) === identity) result = { value: await run(args) };
  } catch (error) {
    result = { refusal: error instanceof Refusal ? error.message : `The page could not be read (${error}).` };
  }
  const reply: Reply<unknown> = {
    ...result,
    document: identity,
    ids: idCount(),
    ...thisPage(),
    origin: self.origin,
    links: takeShownLinks(),
  };
  return JSON.stringify(reply);
}

// A symbol, because an element's id shows up as a global even in the isolated world.
const running = globalThis as unknown as Record<symbol, typeof chrome.runtime | undefined>;
const key = Symbol.for("bobbin.page");
// A copy from before the extension was updated has lost its id, and hears nothing.
if (!running[key]?.id) {
  running[key] = chrome.runtime;
  listenForFrames();
  chrome.runtime.onMessage.addListener((request: Request, _sender, respond) => {
    void answer(request).then(respond);
    return true;
  });
}
