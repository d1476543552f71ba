package layout_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"bobbin/internal/build"
	"bobbin/internal/compat"
)

// providedFor names what the source may use though the oldest Chromium lacks it, by the reason.
var providedFor = map[string]string{
	"extension/polyfills has it":       "fromAsync groupBy withResolvers fromBase64 toBase64 toHex canParse",
	"the code looks for it first":      "addRoutes ariaControlsElements getKeys",
	"an @supports rule stands in":      "field-sizing position-area position-try-fallbacks",
	"it is only a finish":              "scrollbar-width scrollbar-color",
	"it is another thing of that name": "isValid marginLeft",
}

var (
	// A single word is too common a name to go by.
	scriptName = regexp.MustCompile(`\.(bytes|yield)\(|\.([a-z]+[A-Z]\w*)`)
	styleName  = regexp.MustCompile(`(?m)^\s*([a-z-]+): |([a-z-]+)\(|[:@]([a-z-]+)`)
	// chromeSince finds the functions of chrome.* that came after version 116.
	chromeSince = regexp.MustCompile(`@since Chrome (?:11[7-9]|1[2-9]\d)\s*\*/\s*(?:function )?(\w+)[(<]`)
)

// TypeScript's lib setting holds back the language's own built-ins, whose names say less.
func TestTheSourceRunsInTheOldestBrowser(t *testing.T) {
	features, err := compat.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	root := os.DirFS("../..")
	read := func(name string) string {
		content, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	if want := `"minimum_chrome_version": "` + build.OldestChromium + `"`; !strings.Contains(read("extension/manifest.json"), want) {
		t.Errorf("The manifest lacks %s.", want)
	}
	for _, found := range chromeSince.FindAllStringSubmatch(read("node_modules/@types/chrome/index.d.ts"), -1) {
		features.Script = append(features.Script, compat.Feature{Name: found[1], Missing: true})
	}
	script, style := tooNew(features.Script), tooNew(features.CSS)
	if !script["hasDocument"] || !script["setHTML"] || !style["light-dark"] {
		t.Fatal("The data no longer has the form that this test reads.")
	}
	shipped := regexp.MustCompile(`/[\w-]+\.(tsx?|css)$`)
	for _, dir := range []string{"extension", "wasm/embed"} {
		err := fs.WalkDir(root, dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !shipped.MatchString(path) || strings.HasPrefix(path, "wasm/embed/node/") {
				return err
			}
			names, banned := scriptName, script
			if strings.HasSuffix(path, ".css") {
				names, banned = styleName, style
			}
			for _, found := range names.FindAllStringSubmatch(read(path), -1) {
				if name := strings.Join(found[1:], ""); banned[name] {
					t.Errorf("%s uses %s, which Chromium %s lacks.", path, name, build.OldestChromium)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// tooNew has the names that only missing features have, and that nothing provides for.
func tooNew(features []compat.Feature) map[string]bool {
	names := map[string]bool{}
	for _, feature := range features {
		before, seen := names[feature.Name]
		names[feature.Name] = feature.Missing && (before || !seen)
	}
	for _, provided := range providedFor {
		for name := range strings.FieldsSeq(provided) {
			delete(names, name)
		}
	}
	return names
}
