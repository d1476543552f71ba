import { BobbinError } from "../../wasm/embed";

export { tidyKey } from "../../wasm/embed/tidy";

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
