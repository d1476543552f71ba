import { Fragment } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { focusComposer } from "./draft-box";

/** One way for a turn to go on. */
export interface Way {
  label: string;
  means?: string;
  primary?: boolean;
  /** The label may take several lines. */
  long?: boolean;
  run(): Promise<unknown>;
}

const settleMilliseconds = 500;

/** A question may appear under the pointer, where the second half of a double click would answer it unread. */
export function useFresh(): boolean {
  const [fresh, setFresh] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setFresh(false), settleMilliseconds);
    return () => clearTimeout(timer);
  }, []);
  return fresh;
}

export function Ways({ ways, disabled }: { ways: Way[]; disabled?: boolean }) {
  const action = useAction();
  return (
    <>
      <div class={ways.some((way) => way.means) ? "ways" : "buttons"}>
        {ways.map(({ label, means, primary, long, run }) => (
          <Fragment key={label}>
            <Button
              {...(primary && { look: "primary" })}
              class={long ? "long" : ""}
              disabled={disabled || Boolean(action.busy)}
              onClick={() => action.run(() => run().then(focusComposer))}
            >
              {label}
            </Button>
            {means && <p class="hint">{means}</p>}
          </Fragment>
        ))}
      </div>
      <ErrorNote text={action.error} />
    </>
  );
}
