import { ChevronRight, ExternalLink, type IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { hrefOf, type Route } from "../state/route";
import { Icon } from "./icon";

export function WebLink({ href, children }: { href: string; children: ComponentChildren }) {
  return (
    <a class="web-link" href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
      <Icon of={ExternalLink} />
    </a>
  );
}

interface RowProps {
  title: string;
  hint: string;
  icon?: IconNode;
  /** A screen, or what to do. */
  to: Route | (() => unknown);
}

/** A row of a group that leads somewhere. */
export function LinkRow({ title, hint, icon, to }: RowProps) {
  const content = (
    <>
      {icon && <Icon of={icon} class="good" />}
      <span class="grow">
        <strong>{title}</strong>
        <span class="hint">{hint}</span>
      </span>
      <Icon of={ChevronRight} />
    </>
  );
  return typeof to === "function" ? (
    <button type="button" class="setting link-row" onClick={to}>
      {content}
    </button>
  ) : (
    <a class="setting link-row" href={hrefOf(to)}>
      {content}
    </a>
  );
}
