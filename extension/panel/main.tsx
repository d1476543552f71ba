import { render } from "preact";
import { App } from "./app";
import { followHost } from "./hosts/state";
import { followShortcuts } from "./shortcuts";
import { followDrafts } from "./state/draft";
import { rememberReadiness } from "./state/models";
import { followOverview } from "./state/overview";
import { followTab } from "./state/tab";
import { followUnseen } from "./state/unseen";
import "./styles/index.css";

render(<App />, document.body);
followOverview();
followHost();
rememberReadiness();
followDrafts();
followTab();
followUnseen();
followShortcuts();
