import { ArrowDown } from "lucide";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { turnEnds } from "../changes/turn-ends";
import { Background } from "../commands/background";
import { Preview } from "../preview";
import type { OpenThread } from "../state/open-thread";
import { RunningTasks } from "../tasks/task-tree";
import { livePage } from "../text/live-page";
import { timeline } from "../text/timeline";
import { useAction } from "../ui/action";
import { Button, IconButton } from "../ui/button";
import { attempt, tell } from "../ui/notices";
import { EntryView } from "./entry";
import { Rewound } from "./history";
import { Live } from "./live";
import { TurnProgress } from "./progress";
import { Queue } from "./queue";
import { type Place, type Scroll, useScroll } from "./scroll";
import { TurnCard } from "./turn-cards";

interface Props {
  open: OpenThread;
  /** The message to show first. */
  target: number | undefined;
  /** Gets the function that scrolls to the end. */
  toEnd: RefObject<() => void>;
}

/** Where the reader left each thread, if not at its end. */
const places = new Map<string, Place | undefined>();

export function Transcript({ open, target, toEnd }: Props) {
  const scroll = useScroll();
  toEnd.current = () => {
    open.line.showEnd();
    scroll.toEnd();
  };
  useLayoutEffect(() => {
    const place = places.get(open.id);
    if (target) void attempt(() => reveal(open, target, scroll));
    else if (place) void attempt(() => returnTo(open, place, scroll));
  }, [open, target, scroll]);

  const { older, newer } = open.line.stretch.value;
  const turn = (work: () => unknown) => {
    scroll.holdPlace();
    return attempt(async () => work());
  };
  return (
    <div class="transcript">
      <div class="scroller" ref={scroll.area} onScrollEnd={() => places.set(open.id, scroll.place())}>
        <div class="column entries">
          {older && <More label="Show older messages" show={() => turn(() => open.line.showOlder())} />}
          <Entries open={open} />
          {newer && <More label="Show newer messages" show={() => turn(() => open.line.showNewer())} />}
          {!newer && <Ending open={open} />}
        </div>
      </div>
      {(newer || !scroll.following.value) && (
        <IconButton icon={ArrowDown} label="Jump to the end" class="to-end" onClick={toEnd.current} />
      )}
    </div>
  );
}

function Entries({ open }: { open: OpenThread }) {
  const { messages, newer } = open.line.stretch.value;
  const entries = timeline(messages, newer ? undefined : open.state.value);
  const last = newer ? undefined : entries.at(-1);
  const status = open.state.value?.status;
  const ends = turnEnds(entries, newer || status === "running" || status === "waiting");
  const page = livePage(entries);
  return entries.flatMap((entry) => [
    <EntryView key={entry.message.id} thread={open.id} entry={entry} last={entry === last} end={ends.get(entry)} />,
    ...(entry === page?.after ? [<Preview key="preview" thread={open.id} path={page.path} place="thread" />] : []),
  ]);
}

function Ending({ open }: { open: OpenThread }) {
  const state = open.state.value;
  if (!state) return null;
  return (
    <>
      <Live open={open} />
      <TurnProgress progress={state.progress} />
      <RunningTasks thread={open.id} />
      <Background thread={open.id} since={lastAsked(open)} />
      <Rewound thread={state} />
      <TurnCard key={`${state.status}${state.question?.id}`} thread={state} />
      <Queue thread={state} />
    </>
  );
}

function lastAsked(open: OpenThread): number {
  return open.line.stretch.value.messages.findLast((message) => message.role === "user")?.time ?? Infinity;
}

function More({ label, show }: { label: string; show(): Promise<void> }) {
  const action = useAction();
  return (
    <Button look="quiet" class="more" busy={Boolean(action.busy)} onClick={() => action.run(show)}>
      {label}
    </Button>
  );
}

async function returnTo(open: OpenThread, { message, offset }: Place, scroll: Scroll): Promise<void> {
  await open.line.show(message);
  await new Promise(requestAnimationFrame);
  const element = scroll.area.current?.querySelector(`[data-message="${message}"]`);
  if (element) scroll.show(element, offset);
  else open.line.showEnd();
}

async function reveal(open: OpenThread, message: number, scroll: Scroll): Promise<void> {
  await open.line.show(message);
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
