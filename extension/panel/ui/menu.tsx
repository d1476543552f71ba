import { useSignal } from "@preact/signals";
import { Ellipsis, type IconNode } from "lucide";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./icon";

export interface MenuItem {
  label: string;
  icon: IconNode;
  danger?: boolean;
  run(): unknown;
}

interface Props {
  label: string;
  icon?: IconNode;
  /** In a long list, only one row's menu is a stop for the Tab key. */
  tabbable?: boolean;
  items(): MenuItem[];
}

export function Menu({ label, icon = Ellipsis, tabbable = true, items }: Props) {
  const id = useId();
  // Only from Chromium 133 on is a popover anchored to its button unasked.
  const anchor = `--menu-${id}`;
  const open = useSignal(false);
  const popover = useRef<HTMLDivElement>(null);
  const isOpen = open.value;
  useLayoutEffect(() => {
    if (isOpen) popover.current?.querySelector("button")?.focus();
  }, [isOpen]);
  return (
    <>
      <button
        type="button"
        class="icon-button"
        popovertarget={id}
        style={{ anchorName: anchor }}
        tabIndex={tabbable ? undefined : -1}
        aria-haspopup="menu"
        aria-label={label}
        title={label}
      >
        <Icon of={icon} />
      </button>
      <div
        id={id}
        ref={popover}
        class="menu"
        popover="auto"
        style={{ positionAnchor: anchor }}
        role="menu"
        aria-label={label}
        onKeyDown={moveFocus}
        onToggle={(event) => {
          open.value = event.newState === "open";
        }}
      >
        {isOpen &&
          items().map((item) => (
            <button
              key={item.label}
              type="button"
              role="menuitem"
              class={item.danger ? "danger" : undefined}
              onClick={() => {
                popover.current?.hidePopover();
                item.run();
              }}
            >
              <Icon of={item.icon} />
              {item.label}
            </button>
          ))}
      </div>
    </>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const menu = event.currentTarget as HTMLElement;
  const items = [...menu.querySelectorAll("button")];
  const at = items.indexOf(event.target as HTMLButtonElement);
  const moves: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 };
  const to = moves[event.key];
  if (event.key === "Tab") menu.hidePopover();
  if (to === undefined) return;
  event.preventDefault();
  items.at(to % items.length)?.focus();
}
