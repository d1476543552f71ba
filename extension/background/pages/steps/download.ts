import type { Target } from "../../../page/target";
import { clip } from "../../../page/text";
import { failure, type Report } from "../call";
import { requireLeaveToOpen } from "../open";
import type { Scene, StepResult } from "../scene";
import type { PageScript } from "../script";
import { siteOf } from "../sites";
import { isWeb, stateOf } from "../tabs";
import { catchFile } from "./catch-file";
import { type Arrival, fetchFile, fileOf, NoFile } from "./fetch-file";
import { clickOn } from "./mouse";
import type { Step, StepKind } from "./step";

interface Download extends Step {
  url?: string;
  path?: string;
}

/** A download that a dialog may interrupt, and that its answer then takes up. */
export interface Wanted {
  mention: string;
  path: string | undefined;
}

export async function downloadAddress({ run, tab }: PageScript, { url = "", path }: Download): Promise<Report> {
  const address = URL.parse(url, (await stateOf(tab)).url)?.href;
  if (!address || !isWeb(address)) throw failure("That is not a valid http or https URL.");
  await requireLeaveToOpen(run, "act", address, `Download a file from ${siteOf(address)}?`);
  try {
    return {
      outcome: "ok",
      text: `Downloaded ${clip(address, 200)}.`,
      file: fileOf(await fetchFile(run, address), path),
    };
  } catch (error) {
    throw error instanceof NoFile ? failure(`Nothing was saved: ${error.message}.`) : error;
  }
}

export const download: StepKind<Download, Target & { opensTab: boolean }> = {
  inspect: ({ script, id }) => script.ask("inspectDownload", { id }),

  propose: (target) => ({ action: `Download through ${target.label}` }),

  perform(stage, { path }) {
    const { scene, target } = stage;
    const { mention, address } = target;
    if (target.opensTab && address) {
      const follow = () => stage.permitted().then(() => fetchFile(scene.run, address));
      return save(scene, { mention, path }, `Followed ${mention}`, follow);
    }
    const done = `Clicked ${mention}`;
    const click = (ready: Promise<unknown>) => ready.then(() => clickOn(stage, done));
    return save(scene, { mention, path }, done, () => catchFile(scene, click));
  },
};

/** Goes on with a download by answering the dialog at which it had stopped. */
export function resumeDownload(scene: Scene, wanted: Wanted, done: string, answer: () => Promise<unknown>) {
  return save(scene, wanted, done, () => catchFile(scene, (ready) => answer().then(() => ready)));
}

async function save(scene: Scene, wanted: Wanted, done: string, fetch: () => Promise<Arrival>): Promise<StepResult> {
  scene.remains = "nothing was saved yet";
  scene.wanted = wanted;
  try {
    return { done: `Downloaded the file of ${wanted.mention}`, file: fileOf(await fetch(), wanted.path) };
  } catch (error) {
    if (!(error instanceof NoFile)) throw error;
    return { done, fault: `nothing was saved: ${error.message}` };
  }
}
