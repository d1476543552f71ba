import { BobbinError } from "./rpc";

const longestKey = 8192;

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
