import type { Progress } from "../../../wasm/embed/api.gen";

/** How far the model or a pack says that the turn has come. */
export function TurnProgress({ progress }: { progress: Progress | undefined }) {
  if (!progress) return null;
  const { text, percent, pack } = progress;
  return (
    <div class="turn-progress">
      <p class="row hint">
        <span class="grow" dir="auto">
          {pack ? `${pack}: ${text}` : text}
        </span>
        {percent !== undefined && <span>{percent}%</span>}
      </p>
      {percent !== undefined && <progress max={100} value={percent} aria-label={text || "Progress"} />}
    </div>
  );
}
