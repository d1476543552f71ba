import { BobbinError } from "../../wasm/embed";

const longestKey = 8192;

/** Reads params that are exactly the named strings. Its errors quote no value, as a secret may be in the wrong place. */
export function stringsOf<Needed extends string = never, Optional extends string = never>(
  params: unknown,
  needed: Needed[] = [],
  optional: Optional[] = [],
): Record<Needed, string> & Partial<Record<Optional, string>> {
  const fields = Object(params);
  if (fields !== params || Array.isArray(params)) throw new BobbinError("invalid", "The params must be an object.");
  const given = Object.keys(fields).filter((name) => fields[name] !== undefined);
  const known: string[] = [...needed, ...optional];
  const stray = given.find((name) => !known.includes(name));
  if (stray !== undefined) {
    const named = /^[a-z]{1,20}$/i.test(stray) ? `the unknown field "${stray}"` : "an unknown field";
    throw new BobbinError("invalid", `The params have ${named}. Leave it out.`);
  }
  const missing = [...needed, ...given].find((name) => typeof fields[name] !== "string");
  if (missing) throw new BobbinError("invalid", `The params need the field "${missing}", as text.`);
  return fields;
}

export function tidyKey(pasted: string): string {
  // Copying from a page or a file can bring along marks that have no width.
  const visible = /[^\s\p{Cf}](.*[^\s\p{Cf}])?/su;
  const key = visible.exec(pasted)?.[0];
  if (!key) throw new BobbinError("invalid", "The key is empty. Paste it, or use keys.delete to remove one.");
  if (key.length > longestKey) {
    throw new BobbinError("limit", `The key is longer than ${longestKey} characters. Paste only the key.`);
  }
  const at = key.search(/[^ -~]/);
  if (at >= 0) {
    throw new BobbinError(
      "invalid",
      `Character ${at + 1} of the key is a line break, or is invisible or not ASCII, so it cannot go in a header. Copy the key again.`,
    );
  }
  return key;
}
