import { render } from "preact";
import { App } from "./app";
import { followDrafts } from "./state/draft";
import { followOverview } from "./state/overview";
import { followTab } from "./state/tab";
import "./styles/index.css";

render(<App />, document.body);
followOverview();
followDrafts();
followTab();
