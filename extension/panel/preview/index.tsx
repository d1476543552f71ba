import { lazy } from "../ui/lazy";

export const Preview = lazy(
  async () => (await import("./preview")).Preview,
  ({ place = "file" }) => (
    <div class={`preview in-${place}`}>
      <div class="viewer-bar" />
      <div class="preview-stage" />
    </div>
  ),
);
