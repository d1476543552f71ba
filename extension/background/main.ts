import { installAttention } from "./attention";
import { installEngineHost } from "./engine-host";
import { installPageTools } from "./pages";
import { installPreviews } from "./preview";
import { installSharing } from "./share";

installPageTools();
installPreviews();
installSharing();
installAttention();
installEngineHost();
void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
