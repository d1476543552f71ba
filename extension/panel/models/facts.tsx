import { Eye, Info } from "lucide";
import type { Feature, ModelDetail, ModelRef } from "../../../wasm/embed/api.gen";
import { formatTokens } from "../text/format";
import { formatPrice, lackWords } from "../text/models";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { overrideModel } from "./override";

/** What is known of the chosen model. */
export function Facts({
  of,
  detail,
  onOverridden,
}: {
  of: ModelRef;
  detail?: ModelDetail | undefined;
  onOverridden(): void;
}) {
  return (
    <div class="group facts">
      <div class="setting wrap">
        <div class="grow">
          <strong>{of.model}</strong>
          <p class="hint">{detail ? contextOf(detail) : "Asking the server…"}</p>
          <p class="hint">{detail ? formatPrice(detail.price) : "\u00a0"}</p>
        </div>
        <Button look="quiet" onClick={() => overrideModel(of, onOverridden)}>
          Adjust
        </Button>
        <Lacks features={detail?.lacks ?? []} />
      </div>
    </div>
  );
}

function contextOf({ contextTokens = 0, assumed }: ModelDetail): string {
  return `${formatTokens(contextTokens)} tokens of context${assumed ? ", assumed" : ""}`;
}

export function Lacks({ features }: { features: Feature[] }) {
  return features.map((feature) => (
    <p key={feature} class="aside">
      <Icon of={Info} />
      {lackWords[feature]}
    </p>
  ));
}

export function FreeNote() {
  return (
    <p class="aside warning">
      <Icon of={Eye} />
      The provider of a free model may keep what you send, pages included, and train on it. Keep private pages away from
      it.
    </p>
  );
}
