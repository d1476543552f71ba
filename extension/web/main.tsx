import { render } from "preact";
import "../panel/styles/index.css";
import { watchTurns } from "./attention";
import { renewPush } from "./notifications";
import { isSignedIn } from "./session";
import { SignIn } from "./sign-in";
import "./touch.css";

// It serves the previews, and shows the notifications.
navigator.serviceWorker?.register("service-worker.js").catch(console.warn);

if (isSignedIn() && isSecureContext) {
  watchTurns();
  renewPush().catch(console.warn);
  void import("../panel/main");
} else {
  render(<SignIn />, document.body);
}
