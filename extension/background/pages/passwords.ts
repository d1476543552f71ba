// Keeps saved passwords out of whatever leaves the service worker.
import { masked, spellingsOf } from "../../page/spellings";
import type { Report, Run } from "./call";

export function savedSpellings({ passwords }: Run): string[] {
  return spellingsOf(passwords.flatMap(({ value }) => value ?? []));
}

/** A page of a password's own origin hides it earlier. This catches what any other shows. */
export function withoutPasswords(run: Run, report: Report): Report {
  const spellings = savedSpellings(run);
  const hide = <Text extends string | undefined>(text: Text) => (text && masked(text, spellings)) as Text;
  const { text, whole, page, question, file } = report;
  if (file && spellings.length > 0 && holdsAny(new TextDecoder().decode(Uint8Array.fromBase64(file.data)), spellings)) {
    return { outcome: "error", text: "The file holds a saved password, so it was not kept." };
  }
  return {
    ...report,
    text: hide(text),
    whole: hide(whole),
    page: page && { url: hide(page.url), title: hide(page.title) },
    question: question && { ...question, text: hide(question.text), detail: hide(question.detail) },
    file: file && { ...file, name: hide(file.name) },
  };
}

export function holdsAny(text: string, spellings: string[]): boolean {
  return spellings.some((spelling) => text.includes(spelling));
}
