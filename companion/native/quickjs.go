package native

import _ "embed"

// quickJS is empty in the source tree, and "go run ./scripts build" lays the real one over it. Without it, threads run no scripts.
//
//go:embed quickjs.wasm
var quickJS []byte
