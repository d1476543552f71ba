/** A path's last part. A folder may end with a slash. */
export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/", path.length - 2) + 1).replace(/\/$/, "");
}

/** The folder that holds a path, which is "" for the root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/", path.length - 2), 0));
}
