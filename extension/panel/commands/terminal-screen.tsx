import { Folder, Power } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { go, goToThread } from "../state/route";
import { ErrorNote } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { Spinner } from "../ui/icon";
import { Header } from "../ui/screen";
import { drawTerminal } from "./emulator";
import { Shell } from "./shell";

const reach = {
  emulator: "No network.",
  sandbox: "In your computer’s sandbox.",
  none: "On your computer, with no sandbox.",
};

export function TerminalScreen({ thread }: { thread: string }) {
  const place = useRef<HTMLDivElement>(null);
  const [shell, setShell] = useState<Shell>();
  useLayoutEffect(() => {
    if (!place.current) return undefined;
    const drawn = drawTerminal(place.current, () => document.querySelector<HTMLElement>("main .bar button")?.focus());
    const joined = new Shell(thread, drawn.terminal);
    setShell(joined);
    drawn.terminal.focus();
    return () => {
      joined.detach();
      drawn.dispose();
    };
  }, [thread]);
  const state = shell?.state.value ?? "starting";
  const restart = () => {
    shell?.open();
    place.current?.querySelector("textarea")?.focus();
  };
  return (
    <>
      <Header title="Terminal" back={() => goToThread(thread)}>
        <IconButton icon={Folder} label="Files" onClick={() => go({ screen: "files", thread })} />
        <IconButton icon={Power} label="End the shell" disabled={state === "ended"} onClick={() => shell?.close()} />
      </Header>
      <div class="terminal-frame">
        <div class="terminal-place" ref={place} />
      </div>
      <div class="terminal-foot">
        <ErrorNote text={shell?.error.value} />
        <p class="hint grow" role="status">
          {state === "starting" && <Spinner />}
          {state === "starting" && "Starting Linux"}
          {state === "running" && shell && `Saved at each prompt. ${reach[shell.isolation.value]} Shift+Tab leaves.`}
          {state === "ended" && "The shell has ended."}
        </p>
        {state === "ended" && <Button onClick={restart}>Start again</Button>}
      </div>
    </>
  );
}
