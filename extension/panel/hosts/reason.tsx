/** The engine's words on a host, which put a command between backticks. */
export function Reason({ text = "" }: { text: string | undefined }) {
  return text.split("`").map((part, index) => (index % 2 === 1 ? <code key={part}>{part}</code> : part));
}
