import { ChevronRight } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./icon";

interface Props {
  head: ComponentChildren;
  class: string;
  /** The id of the message that it shows, for a search hit to find. */
  message?: number | undefined;
  /** Drawn only once it is unfolded. */
  children(): ComponentChildren;
}

export function Fold({ head, message, children, ...props }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <details
      class={`fold ${props.class}`}
      data-message={message}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        {head}
        <Icon of={ChevronRight} class="chevron" />
      </summary>
      {open && <div class="fold-body">{children()}</div>}
    </details>
  );
}
