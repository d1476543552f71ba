export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A path in a folder for a file from the user's disk, numbered if its name is taken. */
export function unusedPath(folder: string, name: string, taken: ReadonlySet<string>): string {
  const safe = name.normalize().replace(/[\p{Cc}/\\]/gu, "_") || "file";
  const dot = safe.lastIndexOf(".");
  const [stem, extension] = dot > 0 ? [safe.slice(0, dot), safe.slice(dot)] : [safe, ""];
  let path = folder + safe;
  for (let number = 2; taken.has(path); number++) path = `${folder}${stem} (${number})${extension}`;
  return path;
}
