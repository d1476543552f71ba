import { Mark } from "../ui/icon";
import { Page } from "../ui/screen";
import { ConnectionForm } from "./connection-form";

export function FirstRun() {
  return (
    <Page title="Bobbin">
      <div class="stack narrow">
        <div class="greeting">
          <Mark />
          <h2>Connect a model</h2>
          <p>
            Bobbin works on your pages with a model of your choice. Your threads stay in this browser, and nothing is
            contacted until you ask.
          </p>
        </div>
        <ConnectionForm verb="Test and continue" />
      </div>
    </Page>
  );
}
