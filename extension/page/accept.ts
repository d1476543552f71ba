import type { FileData } from "./protocol";
import { quote } from "./text";

/** Why a chooser would not let a person pick these files, or "". */
export function objectionTo(files: Omit<FileData, "data">[], multiple: boolean, accept: string): string {
  if (files.length > 1 && !multiple) return "takes one file at a time";
  const kinds = accept
    .toLowerCase()
    .split(",")
    .map((kind) => kind.trim())
    .filter(Boolean);
  const fits = ({ name, type }: Omit<FileData, "data">, kind: string) =>
    kind.startsWith(".")
      ? name.toLowerCase().endsWith(kind)
      : kind === "*/*" || type.startsWith(kind.replace(/\*$/, ""));
  const refused = files.find((file) => kinds.length > 0 && !kinds.some((kind) => fits(file, kind)));
  return refused ? `takes only ${quote(accept.slice(0, 200))}, which ${quote(refused.name)} is not` : "";
}
