import { ArrowLeft, Cloud, Laptop, Sparkles } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Preset } from "../../../wasm/embed/api.gen";
import { inExtension } from "../host";
import { FreeNote } from "../models/facts";
import { presets } from "../state/overview";
import { Button, IconButton } from "../ui/button";
import { LinkRow, WebLink } from "../ui/link";
import { ConnectionForm } from "./connection-form";
import { LocalServers } from "./local-servers";

type Place = { at: "providers" } | { at: "no-model" } | { at: "form"; preset?: Preset; guided?: boolean };

interface Props {
  /** Goes above the list of providers. */
  greeting?: ComponentChildren;
  onSaved(connection: string): void;
}

export function AddConnection({ greeting, onSaved }: Props) {
  const [place, go] = useState<Place>({ at: "providers" });
  if (place.at === "providers") {
    return (
      <div class="stack">
        {greeting}
        <Providers go={go} onSaved={onSaved} />
      </div>
    );
  }
  if (place.at === "no-model") {
    return (
      <Step key="no-model" title="Two free ways to start" back={() => go({ at: "providers" })}>
        <NoModel choose={(preset) => go({ at: "form", preset, guided: true })} />
      </Step>
    );
  }
  const { preset, guided } = place;
  return (
    <Step title={preset?.name ?? "Custom URL"} back={() => go({ at: guided ? "no-model" : "providers" })}>
      {guided && preset?.signIn && <FreeNote />}
      {preset?.local && <Install preset={preset} />}
      <ConnectionForm preset={preset} onSaved={onSaved} />
    </Step>
  );
}

function Providers({ go, onSaved }: { go(place: Place): void; onSaved(connection: string): void }) {
  const tiles = (local: boolean) =>
    presets.value
      .filter((preset) => Boolean(preset.local) === local)
      .map((preset) => (
        <Button key={preset.id} onClick={() => go({ at: "form", preset })}>
          {preset.name}
        </Button>
      ));
  return (
    <>
      <div class="group">
        <LinkRow icon={Sparkles} title="I have no model" hint="Start for free." to={() => go({ at: "no-model" })} />
      </div>
      <fieldset>
        <legend>With an account</legend>
        <div class="tiles">
          {tiles(false)}
          <Button onClick={() => go({ at: "form" })}>Custom URL</Button>
        </div>
      </fieldset>
      <fieldset>
        <legend>{inExtension ? "On this computer" : "On the host"}</legend>
        <div class="tiles">{tiles(true)}</div>
        <LocalServers onSaved={onSaved} />
      </fieldset>
    </>
  );
}

function NoModel({ choose }: { choose(preset: Preset): void }) {
  const hosted = presets.value.find((preset) => preset.signIn);
  const local = presets.value.find((preset) => preset.suggestions);
  return (
    <div class="group">
      {hosted && (
        <LinkRow
          icon={Cloud}
          title={`Use a free model on ${hosted.name}`}
          hint={
            inExtension
              ? "Sign in, with nothing to install. Your messages and the pages that Bobbin reads leave this computer."
              : "Get a key, with nothing to install. Your messages and files leave the host."
          }
          to={() => choose(hosted)}
        />
      )}
      {local && (
        <LinkRow
          icon={Laptop}
          title={`Run a model here with ${local.name}`}
          hint="Private, with no account. It needs a few gigabytes of disk, and 8 GB of memory or more."
          to={() => choose(local)}
        />
      )}
    </div>
  );
}

function Install({ preset }: { preset: Preset }) {
  return (
    <ol class="how-to">
      <li>
        <WebLink href={preset.helpUrl}>Install {preset.name}</WebLink>, if you do not have it.
      </li>
      <li>{preset.suggestions ? "Start it. It needs no settings." : "Start its server with a model."}</li>
      <li>{preset.suggestions ? "Connect, then pick a model or download one." : "Connect."}</li>
    </ol>
  );
}

function Step({ title, back, children }: { title: string; back(): void; children: ComponentChildren }) {
  const step = useRef<HTMLDivElement>(null);
  // The control that led here is gone, and the focus with it.
  useLayoutEffect(() => step.current?.querySelector<HTMLElement>("form :is(input, button), .link-row")?.focus(), []);
  return (
    <div class="stack" ref={step}>
      <div class="step-head">
        <IconButton icon={ArrowLeft} label="Back to the providers" onClick={back} />
        <h2>{title}</h2>
      </div>
      {children}
    </div>
  );
}
