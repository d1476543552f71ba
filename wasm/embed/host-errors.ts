// How a call over HTTP fails, for each client of a host.

import type { ApiError } from "./api.gen";
import { BobbinError } from "./rpc";

export const unanswered = new BobbinError(
  "unavailable",
  "The host did not answer. Check whether this took effect before you repeat it.",
);

/** For the `catch` of a request, or of reading its body. */
export function throwUnanswered(): never {
  throw unanswered;
}

/** The error that a failed response holds. There is none if something other than Bobbin answered, such as a proxy. */
export async function errorIn(response: Response): Promise<BobbinError | undefined> {
  const error: Partial<ApiError> | undefined = (await response.json().catch(() => {}))?.error;
  return error?.kind && error.message ? new BobbinError(error.kind, error.message) : undefined;
}
