import { Lightbulb } from "lucide";
import { Fold } from "../ui/fold";
import { Icon } from "../ui/icon";

export function Reasoning({ text }: { text: string }) {
  if (!text.trim()) return null;
  const head = (
    <>
      <Icon of={Lightbulb} />
      Reasoning
    </>
  );
  return (
    <Fold class="reasoning" head={head}>
      {() => <p dir="auto">{text.trim()}</p>}
    </Fold>
  );
}
