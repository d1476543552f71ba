package tools

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var write = Tool{
	Spec: transcript.ToolSpec{
		Name: "write",
		Description: "Create or replace a file of the workspace. Folders are made as needed. " +
			"For .xlsx, give CSV: a cell may be [text](url), and a line \"## Sheet: Name\" starts a sheet.",
		Schema: `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`,
	},
	Local: local(writeFile),
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func writeFile(files *Files, args writeArgs) (string, error) {
	if err := cmp.Or(files.checkTold(args.Path), refuseDocument(args.Path)); err != nil {
		return "", err
	}
	if strings.EqualFold(path.Ext(args.Path), ".xlsx") {
		return writeWorkbook(files, args)
	}
	return files.write(args.Path, strings.NewReader(args.Content))
}

func (f *Files) checkTold(name string) error {
	if old, err := f.Tree.Stat(name); err == nil && f.Untold != nil && f.Untold(old.Path) {
		return api.Errorf(api.Invalid, "%q was not written, because the user changed files while you were replying; read it again, and keep their changes", old.Path)
	}
	return nil
}

// refuseDocument keeps text from being saved under the name of an office document.
func refuseDocument(name string) error {
	switch ending := strings.ToLower(path.Ext(name)); ending {
	case ".xls", ".xlsm", ".ods", ".docx", ".odt", ".pptx":
		return api.Errorf(api.Invalid, "write cannot make a %s file, and text under that name would not open; write .xlsx, .csv, .md or .html", ending)
	}
	return nil
}

func (f *Files) write(name string, content io.Reader) (string, error) {
	tree, file, err := f.Tree.Write(name, content)
	if err != nil {
		return "", err
	}
	f.Tree = tree
	return fmt.Sprintf("Wrote %s (%s).", file.Path, counted(file.Size, "byte")), nil
}
