package workspace

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
)

// mount is where commands, and so models, see the workspace.
const mount = "/workspace/"

// Clean gives the one spelling under which a file is stored, or api.Invalid. Backslashes
// separate folders and accents are composed (NFC), so a name from Windows or macOS
// finds the same file as a typed one. Letter case counts.
func Clean(name string) (string, error) {
	cleaned, err := CleanFolder(name)
	if err == nil && cleaned == "" {
		return "", badPath(name, "names no file; give one such as notes/plan.md")
	}
	return cleaned, err
}

// CheckClean refuses a path that is not spelled as it would be stored.
func CheckClean(name string) error {
	cleaned, err := Clean(name)
	if err == nil && cleaned != name {
		return badPath(name, "holds a backslash, or is not in its plainest form; rename it")
	}
	return err
}

// CleanFolder is Clean for a name that may also be the root, which it gives as "".
func CleanFolder(name string) (string, error) {
	switch {
	case len(name) > 4*api.MaxPathBytes: // No spelling is this much longer than its clean form.
		return "", tooLong(name)
	case !utf8.ValidString(name):
		return "", badPath(name, "is not valid UTF-8; rename it")
	case strings.ContainsFunc(name, unicode.IsControl):
		return "", badPath(name, "holds a control character, such as NUL, a tab or a line break; remove it")
	}
	relative := strings.ReplaceAll(norm.NFC.String(name), `\`, "/")
	if rest, ok := strings.CutPrefix(relative+"/", mount); ok {
		relative = "./" + rest
	}
	cleaned := path.Clean(relative)
	switch {
	case isAbsolute(cleaned):
		return "", badPath(name, "is absolute, so outside the workspace; give a relative one such as notes/plan.md")
	case cleaned == ".." || strings.HasPrefix(cleaned, "../"):
		return "", badPath(name, `leads outside the workspace; leave out the ".."`)
	case len(cleaned) > api.MaxPathBytes:
		return "", tooLong(name)
	case cleaned == ".":
		return "", nil
	}
	return cleaned, nil
}

// isAbsolute also knows a home folder and a Windows drive.
func isAbsolute(name string) bool {
	return name[0] == '/' || strings.HasPrefix(name, "~/") || strings.HasPrefix(name[1:], ":/")
}

func tooLong(name string) error {
	return api.Errorf(api.Invalid, "the path that starts %.60q is longer than %d bytes; shorten it", name, api.MaxPathBytes)
}

func badPath(name, problem string) error {
	return api.Errorf(api.Invalid, "the path %.200q %s", name, problem)
}
