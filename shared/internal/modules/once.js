// Writes "=" and the reply, or "!" and what was thrown. What a script logs is dropped.
(source) => async (event, write) => {
  const drop = () => {};
  globalThis.console = { log: drop, info: drop, warn: drop, error: drop, debug: drop };
  try {
    // biome-ignore lint/security/noGlobalEval: This runs in QuickJS, whose job it is.
    write(`=${await globalThis.eval(source)(event)}`.toWellFormed());
  } catch (thrown) {
    // QuickJS throws null when it has no room for an error.
    const place = /<input>:(\d+)/.exec(thrown?.stack);
    write(
      thrown === null ? "!out of memory" : `!${String(thrown)}${place ? ` (line ${place[1]})` : ""}`.toWellFormed(),
    );
  }
};
