package folder

import (
	"iter"
	"path"
	"strings"
	"unicode"
)

// IsGit reports whether any file system takes a name for ".git". macOS passes over invisible
// characters; Windows passes over final dots and spaces and a stream's name, and has short names.
func IsGit(name string) bool {
	name, _, _ = strings.Cut(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name), ":")
	name = folded(strings.TrimRight(name, ". "))
	return name == ".git" || name == "git~1"
}

func underGit(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		if IsGit(name) {
			return true
		}
	}
	return false
}

// folded is the same for names that a disk may take for one.
func folded(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// Scratch lists, for people and models, the paths that isScratch knows.
const Scratch = "attachments/, downloads/, .packs/, outputs/*.txt and pages/*.md"

// isScratch reports whether a path is where a thread keeps what it is given, which is no part of the user's project.
func isScratch(file string) bool {
	top, _, nested := strings.Cut(file, "/")
	kind := parent(file) + "/*" + path.Ext(file)
	return (nested && (top == "attachments" || top == "downloads" || top == ".packs")) || kind == "outputs/*.txt" || kind == "pages/*.md"
}

// parent is "" for a name at the top.
func parent(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

func join(folder, name string) string { return strings.TrimPrefix(folder+"/"+name, "/") }

// steps yields the folders on the way to a path, from the top, and then the path.
func steps(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := range len(name) {
			if name[at] == '/' && !yield(name[:at]) {
				return
			}
		}
		yield(name)
	}
}

func baseName(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }
