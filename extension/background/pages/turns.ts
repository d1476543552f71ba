// Gives each tab to one call at a time.
import { quote } from "../../page/text";
import { failure, type Run } from "./call";
import { closedBars, openDialog } from "./debugger";
import { requireAnswer } from "./permission";
import { siteOf } from "./sites";
import { stateOf, type Tab } from "./tabs";

const queues = new Map<number, Promise<unknown>>();

/** Runs work once all earlier work on the tab has ended, even while the tab shows a dialog. */
export async function inTurn<T>(run: Run, tab: Tab, work: () => Promise<T>): Promise<T> {
  const earlier = queues.get(tab.id) ?? Promise.resolve();
  const result = run
    .step(() => earlier)
    .then(() => requireWelcome(run, tab))
    .then(work);
  const queue = Promise.allSettled([earlier, result]).then(() => {
    if (queues.get(tab.id) === queue) queues.delete(tab.id);
  });
  queues.set(tab.id, queue);
  return result;
}

/** Like inTurn, for work that needs the page's scripts to run. */
export function withTab<T>(run: Run, tab: Tab, work: () => Promise<T>): Promise<T> {
  return inTurn(run, tab, () => {
    const dialog = openDialog(tab);
    if (!dialog) return work();
    throw failure(
      `Tab ${tab.number} waits at a dialog. Answer it with the step "dialog" first.\ndialog ${quote(dialog.message)}`,
    );
  });
}

/** Closing the debugging bar is the user's way to say stop, in every mode. */
async function requireWelcome(run: Run, tab: Tab): Promise<void> {
  if (!(await closedBars.get()).includes(tab.id)) return;
  const text = `You closed the debugging bar, so Bobbin stopped working in the tab on ${siteOf((await stateOf(tab)).url ?? "")}. Let it go on there?`;
  await requireAnswer(run, { kind: "approval", text, tab: tab.number }, ["resume", tab.number]);
  await closedBars.update((ids) => ids.filter((id) => id !== tab.id));
}
