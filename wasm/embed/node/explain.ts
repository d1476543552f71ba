import { type Explain, NotSentError } from "../http";

/** The codes of what can only happen before a request is written. */
const beforeSending =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER|UNABLE_TO_VERIFY_LEAF_SIGNATURE)$|CERT/;

/** Unlike a browser's, Node's fetch says why it failed. */
export const explain: Explain = async (origin, _signal, error) => {
  const { code, syscall, message } = Object(Object(error).cause) as Partial<NodeJS.ErrnoException>;
  // The Fetch standard bars some ports.
  if (syscall === "connect" || message === "bad port" || beforeSending.test(code ?? "")) {
    return new NotSentError(`no connection could be made (${code ?? message})`);
  }
  return new Error(`the connection to ${origin} ended before any response${code ? ` (${code})` : ""}`);
};
