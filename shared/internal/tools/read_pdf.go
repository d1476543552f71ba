package tools

import (
	"bufio"
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"bobbin/shared/internal/picture"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// readPDFName is what a host's App lists if it can read PDFs. A model never sees it.
const readPDFName = "read_pdf"

func isPDF(tree workspace.Tree, file workspace.File) bool {
	// A failure to read shows again when the file is read as text.
	head, _ := io.ReadAll(io.LimitReader(rawBytes(tree, file), 1<<10))
	at := bytes.Index(head, []byte("%PDF-"))
	return at == 0 || (at > 0 && strings.EqualFold(path.Ext(file.Path), ".pdf"))
}

// Resolve gives the tool that runs a call: read has the host's App read a PDF, if it can.
func Resolve(tool Tool, files *Files, arguments string, appTools []string) Tool {
	var args readArgs
	if tool.Spec.Name != read.Spec.Name || !slices.Contains(appTools, readPDFName) ||
		strictjson.Decode([]byte(arguments), &args) != nil || args.clean() != nil {
		return tool
	}
	file, err := files.Tree.Stat(args.Path)
	if err != nil || !isPDF(files.Tree, file) {
		return tool
	}
	args.Path = file.Path
	return Tool{Spec: tool.Spec, Outside: func(app App, _ string) transcript.Report { return readPDF(app, args) }}
}

// pdfCall asks for a page as an image, or else for the text from its start to so many bytes past a line.
type pdfCall struct {
	Path  string    `json:"path"`
	Page  int       `json:"page,omitempty"`
	Most  imageSize `json:"most"`
	Line  int       `json:"line"`
	Bytes int       `json:"bytes"`
}

func readPDF(app App, args readArgs) transcript.Report {
	room := (&Files{Budget: app.Budget()}).room()
	report := app.Call(readPDFName, pdfCall{
		Path: args.Path, Page: args.Page, Most: imageSize{Side: picture.MaxSide, Pixels: picture.MaxPixels},
		Line: args.From, Bytes: args.Column + room,
	})
	if report.Outcome != transcript.OutcomeOK || len(report.Images) > 0 {
		return report
	}
	shown, err := readPart(text{bufio.NewReaderSize(strings.NewReader(report.Text), room+1)}, args, room)
	if err != nil {
		return transcript.Reportf(transcript.OutcomeError, "%v", err)
	}
	return transcript.Report{Outcome: transcript.OutcomeOK, Text: shown.withNotes("the PDF's text", args)}
}
