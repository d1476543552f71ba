// Go's wasm programs have 8 KiB for their arguments and environment together.
for (const name of Object.keys(process.env)) {
  if (!/^(TMPDIR|TEMP|TMP|PWD|CI|BOBBIN_.*)$/.test(name)) delete process.env[name];
}
