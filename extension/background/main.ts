import { installEngineHost } from "./engine-host";
import { installPageTools } from "./pages";

installPageTools();
installEngineHost();
void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
