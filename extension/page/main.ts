import { operations } from "./operations";
import { ENTRY, type Entry, Refusal, type Reply } from "./protocol";
import { idCount } from "./refs";
import { withoutPasswords } from "./secrets";
import { clip, readable } from "./text";

const identity = crypto.getRandomValues(new Uint32Array(3)).join("-");

const entry: Entry = async (name, args, meantFor) => {
  let result: Pick<Reply<unknown>, "value" | "refusal"> = {};
  try {
    const operation = operations[name as keyof typeof operations] as (args: unknown) => unknown;
    if ((meantFor ?? identity) === identity) result = { value: await operation(args) };
  } catch (error) {
    result = { refusal: error instanceof Refusal ? error.message : `The page could not be read (${error}).` };
  }
  const url = readable(withoutPasswords(location.href));
  const reply: Reply<unknown> = {
    ...result,
    document: identity,
    ids: idCount(),
    url,
    title: clip(document.title, 150),
  };
  return JSON.stringify(reply);
};

// A symbol, because an element's id shows up as a global even in the isolated world.
(globalThis as unknown as Record<symbol, Entry>)[Symbol.for(ENTRY)] ??= entry;
