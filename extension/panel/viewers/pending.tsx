import { ErrorNote } from "../ui/action";
import { Opening } from "../ui/screen";

/** Holds the place of a file that is on its way, or says why it cannot be shown. */
export function Pending({ error }: { error: string | undefined }) {
  if (!error) return <Opening />;
  return (
    <div class="column viewer-page">
      <ErrorNote text={error} />
    </div>
  );
}
