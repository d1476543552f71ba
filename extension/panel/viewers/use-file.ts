import { useEffect, useState } from "preact/hooks";
import type { FileInfo } from "../../../wasm/embed/api.gen";
import { readBlob } from "../../preview/workspace";
import { watchFiles } from "../files/version";
import { engine } from "../state/engine";
import { formatBytes } from "../text/format";
import { type Answer, useAnswer } from "../ui/answer";

export interface FileProps {
  thread: string;
  path: string;
}

/** What `read` makes of a file, made again whenever the file or the inputs change. */
export function useFile<T>(
  { thread, path }: FileProps,
  read: (file: FileInfo) => Promise<T>,
  inputs: unknown[] = [],
): Answer<T> {
  const [changes, setChanges] = useState(0);
  useEffect(() => watchFiles(thread, () => setChanges((count) => count + 1)), [thread]);
  const { value: file, error } = useAnswer(async () => {
    const [found] = (await engine.call("files.stat", { thread, paths: [path] })).files;
    if (!found) throw new Error(`There is no file ${path} in this thread now.`);
    return found;
  }, [thread, path, changes]);
  const content = useAnswer<T | undefined>(async () => file && read(file), [file?.digest, ...inputs]);
  return error ? { error } : (content as Answer<T>);
}

export function useBlob<T>(props: FileProps, read: (content: Blob) => Promise<T>, mostBytes = Infinity): Answer<T> {
  return useFile(props, async (file) => {
    if (file.size > mostBytes)
      throw new Error(`Such a file is shown up to ${formatBytes(mostBytes)}. Download this one.`);
    return read(await readBlob(engine, props.thread, file));
  });
}
