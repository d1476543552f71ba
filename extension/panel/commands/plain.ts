// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const colours = /\x1b\[[\d;?]*[A-Za-z]/g;

/** Output as a terminal would leave it: without colours, and with only the last state of a progress line. */
export function asShown(output: string): string {
  return output
    .replace(colours, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .trimEnd();
}
