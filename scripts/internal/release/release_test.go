package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bobbin/internal/build"
	"bobbin/shared/api"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheNoticesCoverWhatIsShippedAndNoMore(t *testing.T) {
	text := string(must(notices(t.Context(), must(build.Find(t.Context())))))
	for name, shipped := range map[string]bool{
		"Go's runtime": true, "github.com/ncruces/go-sqlite3": true, "github.com/inconshreveable/mousetrap": true, "v86": true, "@pydantic/genai-prices": true,
		"vitest": false, "github.com/chromedp/chromedp": false,
	} {
		if strings.Contains(text, "=\n"+name+" ") != shipped {
			t.Errorf("%s is listed: %t", name, !shipped)
		}
	}
}

func TestTheManifestIsFitForAStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "manifest.json")
	must(0, os.WriteFile(path, must(os.ReadFile("../../../extension/manifest.json")), 0o644))
	must(0, dropKey(path))
	var manifest struct {
		Key, Version, Description string
		Permissions               []string
	}
	must(0, json.Unmarshal(must(os.ReadFile(path)), &manifest))
	const longestDescription = 132
	if manifest.Key != "" || manifest.Version != api.Version || len(manifest.Description) > longestDescription {
		t.Errorf("the manifest has %+v", manifest)
	}
	_, explained, _ := strings.Cut(string(must(os.ReadFile("../../../docs/security.md"))), "## Permissions")
	for _, permission := range manifest.Permissions {
		if !regexp.MustCompile("(?m)^\\|[^|]*`" + permission + "`").MatchString(explained) {
			t.Errorf("docs/security.md does not explain the permission %s", permission)
		}
	}
}
