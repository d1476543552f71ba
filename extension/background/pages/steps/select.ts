import type { Chooser, Offer } from "../../../page/steps/select";
import { quote } from "../../../page/text";
import { failure } from "../call";
import { outward } from "../frames";
import { switchesAreOn } from "../permission";
import type { StepResult } from "../scene";
import { COMMAND, parseKey } from "./keys";
import { clickOn } from "./mouse";
import { strike } from "./press";
import { byScript, missed, type Stage, type Step, type StepKind } from "./step";
import { enterText } from "./type";

const OPTIONS_MS = 2500;
const LIST_PAGES = 100;

export const select: StepKind<Step & { option: string }, Chooser> = {
  inspect: ({ script, id }, { option }) => script.ask("inspectChooser", { id, option }),

  propose: (target, { option }) => ({ action: `Choose an option of ${target.label}`, written: option }),

  perform: (stage, { option }) => (stage.target.native ? chooseNatively : chooseFromList)(stage, option),
};

async function chooseNatively(stage: Stage<Chooser>, option: string): Promise<StepResult> {
  const { scene, script, target } = stage;
  const done = `Chose ${quote(target.option ?? option)} in ${target.mention}`;
  await (target.listed ? clickOption : typeInitial)(stage, option, done);
  scene.done = done;
  await scene.settle();
  return { done, fault: await script.askIfThere("choiceFault", { option }) };
}

async function clickOption(stage: Stage<Chooser>, option: string, done: string): Promise<void> {
  const found = await stage.script.ask("optionToClick", { id: stage.id, option });
  // A plain click would drop what else is chosen.
  if (found) await clickOn({ ...stage, id: found.id, point: undefined, modifiers: found.adds ? COMMAND : 0 }, done);
}

async function typeInitial(stage: Stage<Chooser>, option: string, done: string): Promise<void> {
  const { scene, script, id } = stage;
  await outward(script, await script.ask("aim", { id }));
  await stage.permitted();
  const letter = await byScript(stage, done, () => script.ask("armSelect", { id, option }));
  scene.done = undefined;
  if (letter && !(await strike(stage, done, parseKey(letter)))) throw missed(stage);
}

async function chooseFromList(stage: Stage<Chooser>, option: string): Promise<StepResult> {
  const { scene, script, id, target } = stage;
  // Opening the list changes the element, so from there on only the switches can be checked again.
  const permitted = async () => {
    if (!(await switchesAreOn(scene.run, "act"))) throw failure("The user turned a page switch off.");
  };
  let opened = `Opened ${target.mention}`;
  scene.remains = "no option was chosen";
  await script.ask("beginChoice", { id });
  await (target.open ? stage.permitted() : clickOn(stage, opened).then(() => scene.settle()));
  let offer = await awaitOption(stage, option, target.editable ? 0 : OPTIONS_MS);
  if (!offer.option && target.editable) {
    opened = `Typed into ${target.mention}`;
    await enterText({ ...stage, permitted }, opened, option);
    await scene.settle();
    offer = await awaitOption(stage, option, OPTIONS_MS);
  }
  if (!offer.option) {
    return {
      done: opened,
      fault: `no single option is ${quote(option)}${offer.others && `: it shows ${offer.others}`}`,
    };
  }
  const { approval } = scene.run.progress.settings ?? {};
  if (offer.option.risk && offer.option.risk !== target.risk && approval !== "full") {
    return {
      done: opened,
      fault: `${offer.option.mention} may do more than choose, so it was not clicked. Click it with a step of its own`,
    };
  }
  scene.remains = undefined;
  const done = `Chose ${offer.option.label} in ${target.mention}`;
  await clickOn({ ...stage, id: offer.option.id, point: undefined, target: offer.option, permitted }, done);
  await scene.settle();
  return { done, fault: await script.askIfThere("choiceFault", { option, chosen: offer.option.id }) };
}

async function awaitOption({ scene, script }: Stage, option: string, milliseconds: number): Promise<Offer> {
  let offer: Offer = { others: "" };
  const look = async () => {
    for (let pages = 0; pages < LIST_PAGES; pages++) {
      offer = await script.ask("findOption", { option });
      if (!offer.scrolled) break;
      await script.ask("nextFrame");
      await script.ask("nextFrame");
    }
    return offer.option;
  };
  await scene.run.poll(milliseconds, look, 100);
  return offer;
}
