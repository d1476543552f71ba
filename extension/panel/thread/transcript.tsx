import { ArrowDown } from "lucide";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { OpenThread } from "../state/open-thread";
import { timeline } from "../text/timeline";
import { useAction } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { attempt, tell } from "../ui/notices";
import { EntryView } from "./entry";
import { Rewound } from "./history";
import { Live } from "./live";
import { Queue } from "./queue";
import { type Scroll, useScroll } from "./scroll";
import { TurnCard } from "./turn-cards";

interface Props {
  open: OpenThread;
  /** The message to show first. */
  target: number | undefined;
  /** Gets the function that scrolls to the end. */
  toEnd: RefObject<() => void>;
}

export function Transcript({ open, target, toEnd }: Props) {
  const scroll = useScroll();
  toEnd.current = scroll.toEnd;
  useLayoutEffect(() => {
    if (target) void attempt(() => reveal(open, target, scroll));
  }, [open, target, scroll]);

  const state = open.state.value;
  if (!state) return null;
  return (
    <div class="transcript">
      <div class="scroller" ref={scroll.area}>
        <div class="column entries">
          <Older open={open} scroll={scroll} />
          <Entries open={open} />
          <Live open={open} />
          <TurnCard key={`${state.status}${state.question?.id}`} thread={state} />
          <Rewound thread={state} />
          <Queue thread={state} />
        </div>
      </div>
      <ToEnd scroll={scroll} />
    </div>
  );
}

function Entries({ open }: { open: OpenThread }) {
  const entries = timeline(open.page.value.messages, open.state.value ?? { status: "idle" });
  return entries.map((entry) => (
    <EntryView key={entry.message.id} thread={open.id} entry={entry} last={entry === entries.at(-1)} />
  ));
}

function Older({ open, scroll }: { open: OpenThread; scroll: Scroll }) {
  const action = useAction();
  if (!open.page.value.more) return null;
  const load = () => {
    scroll.holdPlace();
    return attempt(() => open.loadOlder());
  };
  return (
    <Button look="quiet" class="more" busy={Boolean(action.busy)} onClick={() => action.run(load)}>
      Show older messages
    </Button>
  );
}

function ToEnd({ scroll }: { scroll: Scroll }) {
  if (scroll.following.value) return null;
  return <IconButton icon={ArrowDown} label="Jump to the end" class="to-end" onClick={scroll.toEnd} />;
}

async function reveal(open: OpenThread, message: number, scroll: Scroll): Promise<void> {
  await open.reach(message);
  await new Promise(requestAnimationFrame);
  const area = scroll.area.current;
  if (!area) return;
  const element = area.querySelector<HTMLElement>(`[data-message="${message}"]`);
  if (!element) return tell("That message is no longer on this thread’s current line.");
  area.querySelector(".found")?.classList.remove("found");
  element.classList.add("found");
  if (element instanceof HTMLDetailsElement) element.open = true;
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  scroll.show(element);
}
