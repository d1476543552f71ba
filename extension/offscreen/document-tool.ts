import type { FileInfo, Outcome } from "../../wasm/embed/api.gen";
import type { Api } from "../preview/workspace";

export interface ToolContext {
  api: Api;
  thread: string;
  /** Fires once the call is over, however it ends. */
  ended: AbortSignal;
}

export interface Report {
  outcome: Outcome;
  text: string;
  images?: object[];
}

export async function fileAt(path: string, { api, thread, ended }: ToolContext): Promise<FileInfo> {
  const [file] = (await api.call("files.stat", { thread, paths: [path] })).files;
  ended.throwIfAborted();
  if (!file) throw new Error(`There is no file ${JSON.stringify(path)}. List the files to see their names.`);
  return file;
}
