package tools

import (
	"fmt"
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
	if old, err := files.Tree.Stat(args.Path); err == nil && files.Untold != nil && files.Untold(old.Path) {
		return "", api.Errorf(api.Invalid, "%q was not written, because the user changed files while you were replying; read it again, and keep their changes", old.Path)
	}
	switch ending := strings.ToLower(path.Ext(args.Path)); ending {
	case ".xlsx":
		return writeWorkbook(files, args)
	case ".xls", ".xlsm", ".ods", ".docx", ".odt", ".pptx":
		return "", api.Errorf(api.Invalid, "write cannot make a %s file, and text under that name would not open; write .xlsx, .csv, .md or .html", ending)
	}
	tree, file, err := files.Tree.Write(args.Path, strings.NewReader(args.Content))
	if err != nil {
		return "", err
	}
	files.Tree = tree
	return fmt.Sprintf("Wrote %s (%s).", file.Path, counted(file.Size, "byte")), nil
}
