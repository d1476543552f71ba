package office

import (
	"cmp"
	"strconv"
	"strings"

	"bobbin/shared/internal/lazy"
)

const listLevels = 9

// outline tells a document's headings and lists from its styles, and counts the items.
type outline struct {
	styles map[string]*element
	lists  map[string]*list
}

// list is one of a document's numberings. Those with one definition share their count.
type list struct {
	levels *[listLevels]*element
	counts *[listLevels]int
	// restarts holds the number that a level begins at, until it has.
	restarts map[int]int
}

func (a archive) readOutline(related relations) (outline, error) {
	found := outline{styles: map[string]*element{}, lists: map[string]*list{}}
	for style, err := range a.keptElements(related.first("styles"), "style") {
		if err != nil {
			return found, err
		}
		found.styles[style.attribute("styleId")] = style
	}
	defined := map[string]list{}
	for entry, err := range a.keptElements(related.first("numbering"), "abstractNum", "num") {
		if err != nil {
			return found, err
		}
		if entry.name == "abstractNum" {
			definition := list{levels: new([listLevels]*element), counts: new([listLevels]int)}
			for _, level := range within(entry, "lvl") {
				definition.levels[levelOf(level.attribute("ilvl"))] = level
			}
			defined[entry.attribute("abstractNumId")] = definition
		} else if used, known := defined[entry.setting("abstractNumId")]; known {
			used.restarts = map[int]int{}
			for _, override := range within(entry, "lvlOverride") {
				if start, err := strconv.Atoi(override.setting("startOverride")); err == nil {
					used.restarts[levelOf(override.attribute("ilvl"))] = start
				}
			}
			found.lists[entry.attribute("numId")] = &used
		}
	}
	return found, nil
}

func levelOf(text string) int {
	level, _ := strconv.Atoi(text)
	return min(max(level, 0), listLevels-1)
}

// count counts a paragraph in its list. Its depth is 0 unless it is a heading.
func (o outline) count(properties *element) (label string, level, depth int) {
	numbering := properties.child("numPr")
	style := o.styles[properties.setting("pStyle")]
	for range listLevels {
		numbering = cmp.Or(numbering, style.child("pPr").child("numPr"))
		// A style's id is in the author's language, but its name is not.
		name := strings.ToLower(style.setting("name"))
		if number, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); depth == 0 && (name == "title" || (err == nil && strings.HasPrefix(name, "heading "))) {
			depth = min(max(number, 1), 6)
		}
		style = o.styles[style.setting("basedOn")]
	}
	level = levelOf(numbering.setting("ilvl"))
	return o.lists[numbering.setting("numId")].next(level), level, depth
}

// mark counts a paragraph, and gives what it starts with in Markdown.
func (o outline) mark(properties *element) (mark string, listed bool) {
	label, level, depth := o.count(properties)
	switch {
	case depth > 0:
		return strings.Repeat("#", depth) + " " + label, false
	case label != "":
		return strings.Repeat("   ", level) + label, true
	}
	return "", false
}

var placeholder = lazy.Regexp(`%[1-9]`)

// next counts an item, and gives its label as Word shows it, since a contract's text refers to those.
func (l *list) next(level int) string {
	if l == nil || l.levels[level] == nil || l.levels[level].setting("numFmt") == "none" {
		return ""
	}
	if l.levels[level].setting("numFmt") == "bullet" {
		return "- "
	}
	l.counts[level]++
	clear(l.counts[level+1:])
	if start, due := l.restarts[level]; due {
		l.counts[level] = start - l.start(level) + 1
		delete(l.restarts, level)
	}
	pattern := l.levels[level].setting("lvlText")
	return placeholder().ReplaceAllStringFunc(pattern[:min(len(pattern), 100)], func(place string) string {
		of := int(place[1] - '1')
		return spell(l.start(of)+max(l.counts[of], 1)-1, l.levels[of].setting("numFmt"))
	}) + " "
}

func (l *list) start(level int) int {
	start, _ := strconv.Atoi(cmp.Or(l.levels[level].setting("start"), "1"))
	return start
}

func spell(number int, format string) string {
	text := strconv.Itoa(number)
	switch {
	case number < 1 || number >= 400:
	case strings.HasSuffix(format, "Letter"):
		text = strings.Repeat(string(rune('a'+(number-1)%26)), (number-1)/26+1)
	case strings.HasSuffix(format, "Roman"):
		tens, ones := strings.Split(",x,xx,xxx,xl,l,lx,lxx,lxxx,xc", ","), strings.Split(",i,ii,iii,iv,v,vi,vii,viii,ix", ",")
		text = strings.Repeat("c", number/100) + tens[number/10%10] + ones[number%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
