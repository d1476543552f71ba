package browser

// ExtensionDir holds the tests' build of the extension. A file that is added there is served on its origin.
func (b *Browser) ExtensionDir() string {
	b.t.Helper()
	dir, err := builtExtension()
	must(b.t, err)
	return dir
}
