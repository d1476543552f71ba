import { ArrowLeft, PanelLeft, SquarePen } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isWithin } from "../../task-ids";
import { settings, threads } from "../state/overview";
import { go, route, wide } from "../state/route";
import { unseen } from "../state/unseen";
import { IconButton } from "./button";
import { Spinner } from "./icon";

interface HeaderProps {
  title: string;
  /** Where the screen leads back to. Without it, the header leads to the list of threads. */
  back?: (() => void) | undefined;
  children?: ComponentChildren;
}

export function Header({ title, back, children }: HeaderProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    document.title = title === "Bobbin" ? title : `${title} · Bobbin`;
  }, [title]);
  // The control that led here is gone, and the focus with it.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  return (
    <header class="bar">
      {back ? <IconButton icon={ArrowLeft} label="Back" onClick={back} /> : <ThreadsButton />}
      <h1 ref={heading} tabIndex={-1} class="grow" dir="auto">
        {title}
      </h1>
      {children}
    </header>
  );
}

/** A screen of settings or text, in one scrolling column. */
export function Page({ children, tools, ...header }: HeaderProps & { tools?: ComponentChildren }) {
  return (
    <>
      <Header {...header}>{tools}</Header>
      <div class="scroller">
        <div class="column page">{children}</div>
      </div>
    </>
  );
}

/** Holds the place of what the engine has not yet sent. It shows only if that takes a moment. */
export function Opening() {
  return (
    <p class="activity opening" role="status">
      <Spinner />
      {settings.value ? "Opening" : "Starting"}
    </p>
  );
}

export function NewThreadButton() {
  return <IconButton icon={SquarePen} label="New thread" onClick={() => go({ screen: "new" })} />;
}

function ThreadsButton() {
  if (wide.value) return null;
  const shown = route.value.screen === "thread" && route.value.thread;
  const needed = threads.value.some(
    ({ id, status }) =>
      !(shown && isWithin(id, shown)) && (["waiting", "interrupted"].includes(status) || unseen.value.has(id)),
  );
  return (
    <IconButton
      icon={PanelLeft}
      label="Threads"
      class={needed ? "dotted" : ""}
      onClick={() => go({ screen: "threads" })}
    />
  );
}
