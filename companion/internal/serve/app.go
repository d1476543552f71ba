package serve

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"bobbin/shared/api"
)

// appArchive is the web app. It is empty in the source tree, and "go run ./scripts build" lays the real one over it.
//
//go:embed app.zip
var appArchive string

const appPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' blob: data:; media-src blob:; " +
	"font-src 'self'; connect-src 'self'; worker-src 'self'; frame-src 'self'; manifest-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"

// The system's own table may give a script a type under which no browser runs it.
var appTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript", ".css": "text/css", ".png": "image/png",
	".json": "application/manifest+json", ".wasm": "application/wasm",
}

// appFiles gives the app's files by their path on the host. They hold no secret, and need no token.
func appFiles() map[string]*zip.File {
	files := map[string]*zip.File{}
	if archive, err := zip.NewReader(strings.NewReader(appArchive), int64(len(appArchive))); err == nil {
		for _, file := range archive.File {
			files[strings.TrimSuffix("/"+file.Name, "index.html")] = file
		}
	}
	return files
}

// withApp answers for the web app's files, and leaves every other request to next.
func withApp(next http.Handler) route {
	files := appFiles()
	return func(w http.ResponseWriter, r *http.Request) error {
		switch file, reads := files[r.URL.Path], r.Method == http.MethodGet || r.Method == http.MethodHead; {
		case reads && file != nil:
			r.Pattern = "GET /app"
			return sendAppFile(w, r, file)
		case reads && r.URL.Path == "/":
			return api.Errorf(api.NotFound, "This bobbin was built without the web app. Build it with `go run ./scripts build`.")
		}
		next.ServeHTTP(w, r)
		return nil
	}
}

func sendAppFile(w http.ResponseWriter, r *http.Request, file *zip.File) error {
	packed, err := file.Open()
	if err != nil {
		return err
	}
	defer packed.Close()
	content, err := io.ReadAll(packed)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if known := appTypes[path.Ext(file.Name)]; known != "" {
		w.Header().Set("Content-Type", known)
	}
	w.Header().Set("Content-Security-Policy", appPolicy)
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`W/"%x-%x"`, file.CRC32, len(content)))
	gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})).ServeHTTP(w, r)
	return nil
}
