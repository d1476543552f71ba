/** Lets `for await` read a stream. core-js has nothing for streams. */
export async function* iterateStream<Part>(this: ReadableStream<Part>): AsyncGenerator<Part> {
  const reader = this.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    // A loop that is left early stops the download.
    await reader.cancel().finally(() => reader.releaseLock());
  }
}
