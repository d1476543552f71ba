import { useState } from "preact/hooks";
import { ErrorNote, useAction } from "../ui/action";
import { Button, CopyButton } from "../ui/button";
import { awaitDialog } from "../ui/dialog";
import { Form, TextField } from "../ui/fields";
import { isUnencrypted, pair, usualAddress } from "./pair";
import { host } from "./state";

const unencrypted = "By plain http, your threads and the token cross your network unencrypted.";

/** Settles with whether the user has connected. */
export function offerToConnect(): Promise<boolean> {
  return awaitDialog("Connect your computer", (close, succeeded) => (
    <ConnectForm
      onConnected={() => {
        succeeded();
        close();
      }}
    />
  ));
}

export function ConnectForm({ onConnected }: { onConnected?: () => void }) {
  const [address, setAddress] = useState(host.value?.url ?? usualAddress);
  const action = useAction();
  return (
    <Form onInput={action.clear} onSubmit={() => action.run(() => pair(address).then(onConnected))}>
      <ol class="host-steps">
        <Step command="bobbin serve">Start Bobbin’s companion program, and leave it running.</Step>
        <Step command="bobbin pair">In another terminal, get the code that Connect asks for.</Step>
      </ol>
      <TextField
        label="Its address"
        hint={isUnencrypted(address) ? unencrypted : undefined}
        value={address}
        onInput={setAddress}
      >
        <Button submit look="primary" busy={Boolean(action.busy)}>
          Connect
        </Button>
      </TextField>
      <ErrorNote text={action.error} />
    </Form>
  );
}

function Step({ command, children }: { command: string; children: string }) {
  return (
    <li>
      {children}
      <div class="row host-command">
        <code class="grow">{command}</code>
        <CopyButton text={command} label={`Copy ${command}`} />
      </div>
    </li>
  );
}
