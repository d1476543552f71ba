import { render } from "preact";
import "./styles/tokens.css";

void chrome.runtime.sendMessage({ type: "engine.start" });
render(<h1>Bobbin</h1>, document.body);
