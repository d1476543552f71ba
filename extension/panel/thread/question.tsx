// What a waiting thread asks the user.

import { Hand, UserRound } from "lucide";
import type { FunctionComponent } from "preact";
import type { Question } from "../../../wasm/embed/api.gen";
import { inExtension, showTab } from "../host";
import { engine } from "../state/engine";
import { describeGrant } from "../text/grants";
import { ErrorNote, useAction } from "../ui/action";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Enquiry } from "./enquiry";
import { Scrolling } from "./markdown";
import { useFresh, type Way, Ways } from "./ways";

interface Props {
  question: Question;
  answer(allow: boolean, always?: boolean): Way["run"];
}

const cards: Partial<Record<Question["kind"], FunctionComponent<Props>>> = {
  switch: Switching,
  approval: Approval,
  handover: Handover,
};

export function QuestionCard({ thread, question }: { thread: string; question: Question }) {
  const answer: Props["answer"] = (allow, always) => () =>
    engine.call("turn.answer", { thread, question: question.id, allow, ...(always && { always }) });
  if (question.paired && !inExtension) return <ForTheBrowser question={question} answer={answer} />;
  const Asking = cards[question.kind];
  return Asking ? <Asking question={question} answer={answer} /> : <Enquiry thread={thread} question={question} />;
}

function ForTheBrowser({ question: { text, detail }, answer }: Props) {
  return (
    <Card title="Answer in your browser" icon={Hand} tone="accent">
      <p>{text}</p>
      {detail && <Scrolling text={detail} />}
      <p class="hint">Only Bobbin’s panel in the browser that this thread came from can allow this.</p>
      <Ways ways={[{ label: "Don’t allow", run: answer(false) }]} />
    </Card>
  );
}

function Switching({ question, answer }: Props) {
  const ways = [
    { label: "Turn on and continue", primary: true, run: answer(true) },
    { label: "Not now", run: answer(false) },
  ];
  return (
    <Card title="Bobbin needs access" icon={Hand} tone="accent">
      <p>{question.text}</p>
      <p class="hint">It stays on for all threads until you turn it off in Settings.</p>
      <Ways ways={ways} />
    </Card>
  );
}

function Approval({ question: { text, detail, tab, always, trust }, answer }: Props) {
  const fresh = useFresh();
  const ways: Way[] = [
    { label: "Allow once", primary: true, run: answer(true) },
    { label: "Don’t allow", run: answer(false) },
  ];
  if (always) ways.push({ label: `Always allow ${describeGrant(always)}`, long: true, run: answer(true, true) });
  if (trust) ways.push({ label: "Always allow this tool", long: true, run: answer(true, true) });
  return (
    <Card title="Allow this?" icon={Hand} tone="accent">
      <p>{text}</p>
      {detail && <Scrolling text={detail} />}
      <ShowTab tab={tab} />
      <Ways ways={ways} disabled={fresh} />
      {always && <p class="hint">“Always” holds for all threads, until you revoke it under Sites in Settings.</p>}
      {trust && <p class="hint">“Always” holds for all threads, until you change it under MCP servers in Settings.</p>}
    </Card>
  );
}

function Handover({ question: { text, detail, tab }, answer }: Props) {
  const ways = [
    { label: "I’m done", primary: true, run: answer(true) },
    { label: "Cancel", run: answer(false) },
  ];
  return (
    <Card title="You are needed" icon={UserRound} tone="accent">
      <p>{text}</p>
      {detail && (
        <div class="reason">
          <p class="hint">The model’s own reason</p>
          <Scrolling text={detail} />
        </div>
      )}
      <ShowTab tab={tab} />
      <Ways ways={ways} />
    </Card>
  );
}

function ShowTab({ tab }: { tab: number | undefined }) {
  const action = useAction();
  if (!tab || !inExtension) return null;
  return (
    <>
      <div class="buttons">
        <Button class="link" onClick={() => action.run(() => showTab(tab))}>
          Show the tab
        </Button>
      </div>
      <ErrorNote text={action.error} />
    </>
  );
}
