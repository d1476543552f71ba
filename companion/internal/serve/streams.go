package serve

import (
	_ "embed"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"

	"bobbin/companion/internal/transfer"
	"bobbin/shared/api"
)

//go:embed openapi.json
var openAPI []byte

func sendOpenAPI(w http.ResponseWriter, _ *http.Request, _ caller) error {
	w.Header().Set("Content-Type", "application/json")
	_, err := w.Write(openAPI)
	return err
}

// attach keeps a workspace's bytes from ever being a document of this origin.
func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func sendFile(w http.ResponseWriter, r *http.Request, c caller) error {
	params := api.ReadParams{Thread: r.PathValue("thread"), Path: r.PathValue("path")}
	first, err := api.FilesRead.Call(r.Context(), c, params)
	if err != nil {
		return err
	}
	attach(w, path.Base(params.Path))
	w.Header().Set("Content-Length", strconv.FormatInt(first.Size, 10))
	w.Header().Set("ETag", strconv.Quote(first.Digest))
	return transfer.File(r.Context(), c, params, first, w)
}

func takeFile(w http.ResponseWriter, r *http.Request, c caller) error {
	params := api.WriteParams{Thread: r.PathValue("thread"), Path: r.PathValue("path")}
	if digest := r.Header.Get("If-Match"); digest != "" {
		params.IfDigest = new(strings.Trim(digest, `"`))
	} else if r.Header.Get("If-None-Match") == "*" {
		params.IfDigest = new("")
	}
	content, err := body(w, r, api.MaxFileBytes)
	if err != nil {
		return err
	}
	return transfer.Upload(r.Context(), c, content, func(upload string) error {
		params.Transfer = upload
		written, err := api.FilesWrite.Call(r.Context(), c, params)
		if err != nil {
			return err
		}
		return reply(w, written)
	})
}

func sendTar(w http.ResponseWriter, r *http.Request, c caller) error {
	thread := r.PathValue("thread")
	files, err := transfer.List(r.Context(), c, thread)
	if err != nil {
		return err
	}
	attach(w, thread+".tar")
	return transfer.Tar(r.Context(), c, thread, files, w)
}

func sendBundle(w http.ResponseWriter, r *http.Request, c caller) error {
	started, err := api.ThreadsExport.Call(r.Context(), c, api.ExportParams{Thread: r.PathValue("thread")})
	if err != nil {
		return err
	}
	attach(w, started.Name)
	warning, err := transfer.Download(r.Context(), c, started.Transfer, w)
	if warning != "" {
		w.Header().Set(http.TrailerPrefix+"Bobbin-Warning", warning)
	}
	return err
}

func takeBundle(w http.ResponseWriter, r *http.Request, c caller) error {
	content, err := body(w, r, api.MaxUploadBytes)
	if err != nil {
		return err
	}
	return transfer.Upload(r.Context(), c, content, func(upload string) error {
		thread, err := api.ThreadsImport.Call(r.Context(), c, api.ImportParams{Transfer: upload})
		if err != nil {
			return err
		}
		return reply(w, thread)
	})
}
