import { type IconNode, LoaderCircle } from "lucide";
import { h } from "preact";

export function Icon({ of, class: extra = "" }: { of: IconNode; class?: string }) {
  return (
    <svg class={`icon ${extra}`} viewBox="0 0 24 24" aria-hidden="true">
      {of.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}

export function Spinner() {
  return <Icon of={LoaderCircle} class="spin" />;
}

export function Mark() {
  return <img class="mark" src="icons/icon-128.png" alt="" />;
}
