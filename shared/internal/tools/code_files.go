package tools

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// scriptFiles is a script's object "files". Unlike read, it converts no document and adds no note.
var scriptFiles = map[string]func(*Files, string) (transcript.Report, error){
	"files.read":      local(readWhole),
	"files.readBytes": local(readBytes),
	"files.write":     local(writeWhole),
	"files.list":      local(listPaths),
	"files.delete":    local(deleteFile),
}

// FindForScript looks up a function that only a script has.
func FindForScript(name string) (Tool, bool) {
	run, found := scriptFiles[name]
	return Tool{Spec: transcript.ToolSpec{Name: name}, Local: run}, found
}

type pathArgs struct {
	Path string `json:"path"`
}

func statForScript(files *Files, path string) (workspace.File, error) {
	file, err := files.Tree.Stat(path)
	switch {
	case err != nil:
	case file.IsLink():
		err = api.Errorf(api.Invalid, "%q is a link; read the file that it leads to", file.Path)
	case file.Size > api.MaxScriptFileBytes:
		err = errScriptFile(file.Path)
	}
	return file, err
}

func errScriptFile(path string) error {
	return api.Errorf(api.Limit, "%q is over a script's limit of %d MiB for a file; work on it in parts, with read or bash", path, api.MaxScriptFileBytes>>20)
}

type wholeArgs struct {
	Path     string           `json:"path"`
	Encoding api.TextEncoding `json:"encoding,omitempty"`
}

func readWhole(files *Files, args wholeArgs) (string, error) {
	file, err := statForScript(files, args.Path)
	if err = cmp.Or(err, plaintext.CheckEncoding(args.Encoding)); err != nil {
		return "", err
	}
	var whole strings.Builder
	whole.Grow(int(file.Size))
	if _, err := io.Copy(&whole, plaintext.NewReader(rawBytes(files.Tree, file), args.Encoding)); err != nil {
		return "", err
	}
	switch text := whole.String(); {
	case strings.ContainsRune(text[:min(len(text), sniffBytes)], 0):
		return "", api.Errorf(api.Invalid, "%q is not text; use files.readBytes, or tools.read for a document", file.Path)
	case len(text) > files.Budget:
		return "", errScriptFile(file.Path)
	default:
		return text, nil
	}
}

func readBytes(files *Files, args pathArgs) (string, error) {
	file, err := statForScript(files, args.Path)
	if err != nil {
		return "", err
	}
	data := make([]byte, file.Size)
	_, err = io.ReadFull(rawBytes(files.Tree, file), data)
	return base64.StdEncoding.EncodeToString(data), err
}

type contentArgs struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Data    []byte `json:"data,omitempty"`
}

func writeWhole(files *Files, args contentArgs) (string, error) {
	switch {
	case max(len(args.Content), len(args.Data)) > api.MaxScriptFileBytes:
		return "", errScriptFile(args.Path)
	case args.Data == nil:
		return writeFile(files, writeArgs{Path: args.Path, Content: args.Content})
	}
	if err := files.checkTold(args.Path); err != nil {
		return "", err
	}
	return files.write(args.Path, bytes.NewReader(args.Data))
}

type globArgs struct {
	Glob string `json:"glob,omitempty"`
}

func listPaths(files *Files, args globArgs) (string, error) {
	wanted, err := parseGlob(args.Glob)
	if err != nil {
		return "", err
	}
	paths := []string{}
	for file, err := range wanted.files(files.Tree) {
		if err != nil {
			return "", err
		}
		paths = append(paths, file.Path)
	}
	encoded, err := json.Marshal(paths)
	return string(encoded), err
}

func deleteFile(files *Files, args pathArgs) (string, error) {
	file, err := files.Tree.Stat(args.Path)
	if err = cmp.Or(err, files.checkTold(args.Path)); err != nil {
		return "", err
	}
	tree, err := files.Tree.Delete(file.Path)
	if err == nil {
		files.Tree = tree
	}
	return "Deleted " + file.Path + ".", err
}
