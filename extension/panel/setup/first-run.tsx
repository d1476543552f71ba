import { Settings, SquareTerminal } from "lucide";
import { openNewTerminal } from "../commands/open-terminal";
import { inExtension } from "../host";
import { setDefaultModel } from "../state/models";
import { go, wide } from "../state/route";
import { Button, IconButton } from "../ui/button";
import { Mark } from "../ui/icon";
import { Page } from "../ui/screen";
import { ModelSetup } from "./model-setup";

export function FirstRun() {
  const heads = {
    connection: (
      <div class="greeting">
        <Mark />
        <h2>Connect a model</h2>
        <p>
          Your threads stay {inExtension ? "in this browser" : "on the host"}, and nothing is contacted until you ask.
        </p>
      </div>
    ),
    model: (
      <div class="step-head">
        <h2>Choose a model</h2>
      </div>
    ),
  };
  const tools = !wide.value && (
    <IconButton icon={Settings} label="Settings" onClick={() => go({ screen: "settings" })} />
  );
  return (
    <Page title="Bobbin" tools={tools}>
      <div class="stack narrow">
        <ModelSetup heads={heads} save={setDefaultModel} />
        <Button look="quiet" icon={SquareTerminal} onClick={openNewTerminal}>
          {inExtension ? "Try the Linux terminal first" : "Try the terminal first"}
        </Button>
      </div>
    </Page>
  );
}
