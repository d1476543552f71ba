import { useState } from "preact/hooks";
import { ErrorNote, useAction } from "../panel/ui/action";
import { Button } from "../panel/ui/button";
import { Form, TextField } from "../panel/ui/fields";
import { Mark } from "../panel/ui/icon";
import { signIn } from "./session";

export function SignIn() {
  return (
    <main>
      <div class="scroller centre">
        <div class="column stack narrow">
          <div class="greeting">
            <Mark />
            <h1>Sign in to Bobbin</h1>
            <p>
              Run <code>bobbin pair</code> on the host, and enter the code that it prints.
            </p>
          </div>
          {isSecureContext ? (
            <CodeForm />
          ) : (
            <ErrorNote text="The web app needs HTTPS, or the address localhost. Put an HTTPS proxy in front of the host, and give its origin as --public-origin." />
          )}
        </div>
      </div>
    </main>
  );
}

function CodeForm() {
  const [code, setCode] = useState("");
  const action = useAction();
  const submit = async () => {
    if (!code.trim()) throw new Error("Enter the code first.");
    await signIn(code);
  };
  return (
    <Form onInput={action.clear} onSubmit={() => action.run(submit)}>
      <TextField label="Pairing code" placeholder="XXXX-XXXX-XXXX" value={code} onInput={setCode} />
      <ErrorNote text={action.error} />
      <Button submit look="primary" class="large" busy={Boolean(action.busy)}>
        Sign in
      </Button>
    </Form>
  );
}
