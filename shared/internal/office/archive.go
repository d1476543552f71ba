// Package office reads the text of Word documents and the cells of Excel workbooks.
package office

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

const (
	// maxPartBytes is for one part when unpacked, since a small archive can hold gigabytes.
	maxPartBytes = 128 << 20
	// maxElements is for one row, paragraph or table, which is held in memory.
	maxElements = 1 << 20
	maxDepth    = 200
)

// oldFormat starts a .doc or .xls file, and any Office file that has a password.
const oldFormat = "\xd0\xcf\x11\xe0"

// IsDocument reports whether a file's name is that of a Word document.
func IsDocument(name string) bool { return hasEnding(name, ".docx", ".docm", ".dotx") }

// IsWorkbook reports whether a file's name is that of an Excel workbook.
func IsWorkbook(name string) bool { return hasEnding(name, ".xlsx", ".xlsm", ".xltx") }

func hasEnding(name string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// archive is an Office Open XML package.
type archive struct {
	name  string
	parts map[string]*zip.File
	// main is the part that holds the document or the workbook.
	main  string
	spent *budget
}

func openArchive(name string, content io.ReaderAt, size int64) (archive, error) {
	a := archive{name: name, parts: map[string]*zip.File{}, spent: &budget{}}
	head := make([]byte, len(oldFormat))
	if n, _ := content.ReadAt(head, 0); string(head[:n]) == oldFormat {
		return a, api.Errorf(api.Invalid, "%q has a password or is in the format of Office 97-2003, so it cannot be read; save it as .docx or .xlsx without a password", name)
	}
	packed, err := zip.NewReader(content, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return a, a.unreadable(err)
	}
	for _, file := range packed.File {
		a.parts[partKey(file.Name)] = file
	}
	top, err := a.relations("")
	if err != nil {
		return a, err
	}
	if a.main = top.first("officeDocument"); a.parts[partKey(a.main)] == nil {
		return a, a.unreadable(errors.New("it holds no document"))
	}
	return a, nil
}

// partKey ignores case, as the standard asks, and takes the backslashes that some Windows programs write.
func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (a archive) unreadable(cause error) error {
	if _, known := errors.AsType[*api.Error](cause); known {
		return cause
	}
	return api.Errorf(api.Invalid, "%q is damaged, or is not the kind of file that its name says (%v); save it again from Word or Excel", a.name, cause)
}

func (a archive) tooLarge(what string) error {
	return api.Errorf(api.Limit, "%q cannot be read, because %s; save the part that is needed as a file of its own", a.name, what)
}

// element is a piece of XML. Names are without their prefixes, which differ between programs.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       []byte
}

// attribute, content and child also work on a missing element.
func (e *element) attribute(name string) string {
	if e != nil {
		for _, attribute := range e.attributes {
			if attribute.Name.Local == name {
				return attribute.Value
			}
		}
	}
	return ""
}

func (e *element) content() string {
	if e == nil {
		return ""
	}
	return string(e.text)
}

func (e *element) child(name string) *element {
	if e != nil {
		for _, child := range e.children {
			if child.name == name {
				return child
			}
		}
	}
	return nil
}

// setting is the value of a child such as <w:pStyle w:val="Title"/>.
func (e *element) setting(name string) string { return e.child(name).attribute("val") }

func isOn(value string) bool { return value == "1" || value == "true" }

// elements streams the outermost elements of a part that have one of the names. A missing part has none.
func (a archive) elements(part string, names ...string) iter.Seq2[*element, error] {
	return func(yield func(*element, error) bool) {
		if err := a.scan(part, names, func(found *element) bool { return yield(found, nil) }); err != nil {
			yield(nil, a.unreadable(err))
		}
	}
}

func (a archive) scan(part string, names []string, take func(*element) bool) error {
	file := a.parts[partKey(part)]
	if file == nil {
		return nil
	}
	if file.UncompressedSize64 > maxPartBytes {
		return a.tooLarge("a part of it unpacks to more than 128 MiB")
	}
	if err := a.unpack(file.UncompressedSize64); err != nil {
		return err
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	var open []*element
	var pacer pace.Pacer
	for decoder, held, tokens := xml.NewDecoder(content), 0, 0; ; tokens++ {
		if tokens%256 == 0 {
			pacer.Step()
		}
		token, err := decoder.RawToken()
		switch {
		case errors.Is(err, io.EOF) && len(open) == 0:
			return nil
		case err != nil:
			return err
		case held > maxElements || len(open) > maxDepth:
			return a.tooLarge("one table or paragraph of it is too large")
		}
		if start, ok := token.(xml.StartElement); ok && (len(open) > 0 || slices.Contains(names, start.Name.Local)) {
			open, held = append(open, &element{name: start.Name.Local, attributes: start.Attr}), held+1
		} else if len(open) > 0 {
			var whole *element
			if open, whole = grow(open, token); whole != nil {
				if held = 0; !take(whole) {
					return nil
				}
			}
		}
	}
}

// grow adds a token to the innermost open element, and returns the outermost once that has ended.
func grow(open []*element, token xml.Token) (stillOpen []*element, whole *element) {
	last := len(open) - 1
	switch token := token.(type) {
	case xml.CharData:
		open[last].text = append(open[last].text, token...)
	case xml.EndElement:
		if last == 0 {
			return open[:0], open[0]
		}
		open[last-1].children = append(open[last-1].children, open[last])
		return open[:last], nil
	}
	return open, nil
}

// relation leads from a part to another part, or to a URL.
type relation struct{ kind, target string }

type relations struct {
	byID    map[string]relation
	inOrder []relation
}

func (a archive) relations(part string) (relations, error) {
	found := relations{byID: map[string]relation{}}
	folder, name := path.Split(part)
	for entry, err := range a.keptElements(folder+"_rels/"+name+".rels", "Relationship") {
		if err != nil {
			return found, err
		}
		to := relation{kind: path.Base(entry.attribute("Type")), target: entry.attribute("Target")}
		if entry.attribute("TargetMode") != "External" && !strings.HasPrefix(to.target, "/") {
			to.target = path.Join(folder, to.target)
		}
		found.byID[entry.attribute("Id")], found.inOrder = to, append(found.inOrder, to)
	}
	return found, nil
}

func (r relations) first(kind string) string {
	if at := slices.IndexFunc(r.inOrder, func(to relation) bool { return to.kind == kind }); at >= 0 {
		return r.inOrder[at].target
	}
	return ""
}
