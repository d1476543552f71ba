package table

import (
	"fmt"
	"strings"
)

const (
	boldFont = iota + 1
	linkFont
)

// firstOwnFormat follows the ids of Excel's built-in formats.
const firstOwnFormat = 164

type style struct {
	format            string
	font              int
	prefixed, wrapped bool
}

// styles numbers the looks that a workbook's cells use.
type styles struct {
	indexes        map[style]int
	formats        map[string]int
	codes, entries strings.Builder
}

func newStyles() *styles {
	s := &styles{indexes: map[style]int{}, formats: map[string]int{"": 0, "0": 1}}
	s.index(style{})
	return s
}

func (s *styles) index(look style) int {
	if at, known := s.indexes[look]; known {
		return at
	}
	if _, known := s.formats[look.format]; !known && len(s.formats) < maxFormats {
		s.formats[look.format] = firstOwnFormat + len(s.formats)
		fmt.Fprintf(&s.codes, `<numFmt numFmtId="%d" formatCode="%s"/>`, s.formats[look.format], markup.Replace(look.format))
	}
	fmt.Fprintf(&s.entries, `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"`, s.formats[look.format], look.font)
	if look.prefixed {
		s.entries.WriteString(` quotePrefix="1"`)
	}
	if look.wrapped {
		s.entries.WriteString(` applyAlignment="1"><alignment wrapText="1"/></xf>`)
	} else {
		s.entries.WriteString(`/>`)
	}
	at := len(s.indexes)
	s.indexes[look] = at
	return at
}

func (s *styles) part() string {
	const face = `<name val="Calibri"/></font>`
	var codes string
	if s.codes.Len() > 0 {
		codes = fmt.Sprintf(`<numFmts count="%d">%s</numFmts>`, len(s.formats)-2, s.codes.String())
	}
	return `<styleSheet ` + namespaces + `>` + codes +
		`<fonts count="3"><font><sz val="11"/>` + face + `<font><b/><sz val="11"/>` + face +
		`<font><u/><sz val="11"/><color rgb="FF0563C1"/>` + face + `</fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		fmt.Sprintf(`<cellXfs count="%d">%s</cellXfs>`, len(s.indexes), s.entries.String()) +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}
