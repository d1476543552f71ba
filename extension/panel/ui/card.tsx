import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon } from "./icon";
import type { Tone } from "./notices";

/** Something that needs the user's attention. */
export function Card(props: { title: string; icon: IconNode; tone?: Tone | "accent"; children: ComponentChildren }) {
  return (
    <section class={`card ${props.tone ?? "plain"}`} aria-label={props.title}>
      <h2>
        <Icon of={props.icon} />
        {props.title}
      </h2>
      {props.children}
    </section>
  );
}
