import { useEffect, useState } from "preact/hooks";
import type { Applied, FolderProgress, FolderState } from "../../../wasm/embed/api.gen";
import { followFiles } from "../files/version";
import { engine, messageOf } from "../state/engine";
import { count, formatCount } from "../text/format";
import type { Answer } from "../ui/answer";
import { tell } from "../ui/notices";

/** Follows what waits to be written. The disk sends no word of a change, so it also looks when the user comes back. */
export function useFolder(thread: string, limit: number): Answer<FolderState> {
  const [answer, setAnswer] = useState<Answer<FolderState>>({});
  useEffect(() => {
    let [current, asking, due] = [true, false, false];
    const look = async () => {
      due = asking;
      if (asking || !current) return;
      asking = true;
      const next = await engine.call("folder.get", { thread, limit }).then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      asking = false;
      if (current) setAnswer(next);
      if (due) void look();
    };
    const stops = [
      followFiles(thread, look),
      engine.onEvent(({ type, progress, thread: its }) => {
        if ((type === "folder" && !progress) || (type === "status" && its === thread)) void look();
      }),
      () => removeEventListener("focus", look),
    ];
    addEventListener("focus", look);
    void look();
    return () => {
      current = false;
      for (const stop of stops) stop();
    };
  }, [thread, limit]);
  return answer;
}

/** Says how far long work on a thread's folder has come. */
export function useProgress(thread: string | undefined): string | undefined {
  const [progress, setProgress] = useState<FolderProgress>();
  useEffect(() => {
    const stops = [
      engine.onReset(() => setProgress(undefined)),
      engine.onEvent((event) => {
        if (event.type === "folder" && event.thread === thread) setProgress(event.progress);
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [thread]);
  if (!progress) return undefined;
  const { writing, done, total } = progress;
  if (!total) return `Found ${count(done, "file")}`;
  return `${writing ? "Writing" : "Reading"} ${formatCount(done)} of ${count(total, "file")}`;
}

export function report({ written, left }: Applied, verb = "Applied"): void {
  const done = written > 0 ? `${verb} ${count(written, "change")} on disk.` : "Nothing was changed on disk.";
  const [first] = left;
  const others = left.length > 1 ? ", among others," : "";
  if (first) tell(`${done} ${first.path}${others} was left as it is. ${first.reason}`, "warning");
  else tell(done);
}
