import { TriangleAlert } from "lucide";
import { SettingsScreen } from "./settings/settings-screen";
import { StorageScreen } from "./settings/storage-screen";
import { FirstRun } from "./setup/first-run";
import { engineTrouble } from "./state/engine";
import { connections, refreshOverview, settings } from "./state/overview";
import { route, wide } from "./state/route";
import { NewThread } from "./thread/new-thread";
import { ThreadScreen } from "./thread/thread-screen";
import { Sidebar, ThreadsScreen } from "./threads/thread-list";
import { Button } from "./ui/button";
import { Card } from "./ui/card";
import { Overlays } from "./ui/dialog";
import { Mark, Spinner } from "./ui/icon";

export function App() {
  const started = settings.value !== undefined;
  return (
    <>
      {started && wide.value && <Sidebar />}
      <main>
        {started && <Trouble title="Bobbin’s engine is not answering" />}
        {started ? <Screen /> : <Starting />}
      </main>
      <Overlays />
    </>
  );
}

function Screen() {
  const at = route.value;
  if (at.screen === "thread") {
    return <ThreadScreen key={at.thread} id={at.thread} target={at.message} />;
  }
  if (at.screen === "settings") return <SettingsScreen />;
  if (at.screen === "storage") return <StorageScreen />;
  if (at.screen === "threads" && !wide.value) return <ThreadsScreen />;
  return connections.value.length === 0 ? <FirstRun /> : <NewThread />;
}

function Starting() {
  return (
    <div class="starting">
      <Mark />
      <h1>Bobbin</h1>
      {engineTrouble.value ? (
        <Trouble title="Bobbin’s engine could not start" />
      ) : (
        <p class="activity" role="status">
          <Spinner />
          Starting
        </p>
      )}
    </div>
  );
}

function Trouble({ title }: { title: string }) {
  if (!engineTrouble.value) return null;
  return (
    <div class="banner" role="alert">
      <Card title={title} icon={TriangleAlert} tone="danger">
        <p>{engineTrouble.value}</p>
        <p class="hint">If this goes on, restart the browser. That deletes none of your threads.</p>
        <div class="buttons">
          <Button onClick={refreshOverview}>Try again</Button>
        </div>
      </Card>
    </div>
  );
}
