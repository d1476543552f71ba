import { installAttention } from "./attention";
import { installEngineHost } from "./engine-host";
import { installPageTools } from "./pages";
import { installSharing } from "./share";

installPageTools();
installSharing();
installAttention();
installEngineHost();
void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
