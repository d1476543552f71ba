package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"bobbin/e2e/internal/browser"
)

var shotsDir = flag.String("shots", "", "save each screen that the panel's tests look at in this `folder`, in both themes")

var everyStateWide = flag.Bool("wide", false, "look at every state of a screen at full width too, not only at its first")

// seenInTab holds the screens that have been looked at in a full tab.
var seenInTab sync.Map

// withMouse makes a headless browser match (hover: hover), as a desktop's does.
var withMouse = chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")

// screenFaults lists what axe-core finds, and each area that is wider than its place.
const screenFaults = `axe.run({ resultTypes: ["violations"], preload: false, runOnly: %s }).then(({ violations }) => [
	...violations.flatMap(({ id, nodes }) => nodes.map((node) => id + ": " + node.html + " " + node.failureSummary)),
	...[...document.querySelectorAll("html, .scroller, .dialog-body, .bar, .composer, .file-bar, .editor-foot, .change-row, .suggestions")]
		.filter((area) => area.scrollWidth > area.clientWidth)
		.map((area) => "too wide: " + area.cloneNode().outerHTML),
])`

// lookAt checks what a panel shows now, in both themes.
func lookAt(t *testing.T, panel *browser.Page, name string) {
	t.Helper()
	if !browser.Eval[bool](panel, `"axe" in globalThis`) {
		panel.Run(fileText(t, "../node_modules/axe-core/axe.min.js") + ";0")
	}
	panel.Activate()
	// The themes differ only in colour.
	for _, pass := range [][2]string{{"dark", `["color-contrast", "link-in-text-block"]`}, {"light", "undefined"}} {
		theme, rules := pass[0], pass[1]
		panel.SetColorScheme(theme)
		panel.WaitFor(`document.getAnimations().every((it) => it.effect.getTiming().iterations === Infinity)`)
		if *shotsDir != "" {
			if err := os.WriteFile(filepath.Join(*shotsDir, name+"-"+theme+".png"), panel.Screenshot(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		for _, fault := range browser.Eval[[]string](panel, fmt.Sprintf(screenFaults, rules)) {
			t.Errorf("%s, %s: %s", name, theme, fault)
		}
	}
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
