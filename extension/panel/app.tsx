import { TriangleAlert } from "lucide";
import { FolderScreen } from "./folder";
import { inExtension } from "./host";
import { Preview } from "./preview";
import { GrantsScreen } from "./scripts/grants-screen";
import { ScriptScreen } from "./scripts/script-screen";
import { ScriptsScreen } from "./scripts/scripts-screen";
import { InstructionsScreen } from "./settings/instructions-screen";
import { SitesScreen } from "./settings/sites-screen";
import { StorageScreen } from "./settings/storage-screen";
import { FirstRun } from "./setup/first-run";
import { SpendScreen } from "./spend/spend-screen";
import { engineTrouble } from "./state/engine";
import { ready } from "./state/models";
import { refreshOverview, settings } from "./state/overview";
import { hrefOf, route, wide } from "./state/route";
import { NewThread } from "./thread/new-thread";
import { ThreadScreen } from "./thread/thread-screen";
import { Sidebar, ThreadsScreen } from "./threads/thread-list";
import { Button } from "./ui/button";
import { Card } from "./ui/card";
import { Overlays } from "./ui/dialog";
import { Mark } from "./ui/icon";
import { lazy } from "./ui/lazy";
import { Opening } from "./ui/screen";

const SettingsScreen = lazy(async () => (await import("./settings/settings-screen")).SettingsScreen);
const FilesScreen = lazy(async () => (await import("./files/files-screen")).FilesScreen);
const PacksScreen = lazy(async () => (await import("./packs/packs-screen")).PacksScreen);
const ServersScreen = lazy(async () => (await import("./mcp/servers-screen")).ServersScreen);
const ChangesScreen = lazy(async () => (await import("./changes/changes-screen")).ChangesScreen);

const TerminalScreen = lazy(() => import("./commands/terminal-screen").then((module) => module.TerminalScreen));

export function App() {
  // What needs nothing from the engine is drawn at once, so that the user can begin to type.
  const drawn = settings.value || (ready.value && ["new", "thread"].includes(route.value.screen));
  return (
    <>
      {drawn && wide.value && route.value.screen !== "preview" && <Sidebar />}
      <main>
        {drawn && <Trouble />}
        {drawn ? <Screen /> : <Starting />}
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
  if (at.screen === "preview") return <Preview thread={at.thread} path={at.path} place="tab" />;
  if (at.screen === "terminal") return <TerminalScreen key={at.thread} thread={at.thread} />;
  if (at.screen === "files") return <FilesScreen key={at.thread} thread={at.thread} path={at.path} />;
  if (at.screen === "folder") return <FolderScreen key={at.thread} thread={at.thread} />;
  if (at.screen === "changes") {
    return <ChangesScreen key={hrefOf(at)} thread={at.thread} message={at.message} path={at.path} />;
  }
  if (at.screen === "settings") return <SettingsScreen />;
  if (at.screen === "sites" && inExtension) return <SitesScreen />;
  if (at.screen === "grants") return <GrantsScreen />;
  if (at.screen === "scripts") return <ScriptsScreen />;
  if (at.screen === "script") return <ScriptScreen key={at.script} id={at.script} />;
  if (at.screen === "storage") return <StorageScreen />;
  if (at.screen === "packs") return <PacksScreen />;
  if (at.screen === "servers") return <ServersScreen />;
  if (at.screen === "spend") return <SpendScreen />;
  if (at.screen === "instructions") return <InstructionsScreen />;
  if (at.screen === "threads" && !wide.value) return <ThreadsScreen />;
  return ready.value ? <NewThread /> : <FirstRun />;
}

function Starting() {
  return (
    <div class="starting">
      <Mark />
      <h1>Bobbin</h1>
      {engineTrouble.value ? <Trouble /> : <Opening />}
    </div>
  );
}

function Trouble() {
  if (!engineTrouble.value) return null;
  const title = settings.value ? "Bobbin’s engine is not answering" : "Bobbin’s engine could not start";
  return (
    <div class="column banner" role="alert">
      <Card title={inExtension ? title : "No connection to the host"} icon={TriangleAlert} tone="danger">
        <p>{engineTrouble.value}</p>
        <p class="hint">
          {inExtension
            ? "If this goes on, restart the browser. That deletes none of your threads."
            : "Check this device’s network, and that “bobbin serve” is running."}
        </p>
        <div class="buttons">
          <Button onClick={refreshOverview}>Try again</Button>
        </div>
      </Card>
    </div>
  );
}
