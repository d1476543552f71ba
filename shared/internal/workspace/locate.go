package workspace

import (
	"path"
	"strings"

	"bobbin/shared/api"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// place is a path in a tree, and the entry there if there is one.
type place struct {
	top    node
	path   string
	item   item
	exists bool
	// under is the file that the path runs through as if it were a folder.
	under string
}

// locate follows the links on the way to a path, and with follow a link at its end.
// It refuses a folder that holds something.
func (t Tree) locate(name string, follow bool) (at place, err error) {
	store := remembering(t.backend)
	if at.path, err = Clean(name); err != nil {
		return at, err
	}
	if at.top, err = store.root(t.root); err != nil {
		return at, err
	}
	for range maxLinks {
		first, found, err := store.firstAlong(at.top, at.path)
		if err != nil {
			return at, err
		}
		whole := first.path == at.path
		if first.mode == modeLink && (follow || !whole) {
			if at.path, err = t.through(first.file(), at.path); err != nil {
				return at, err
			}
			continue
		}
		switch {
		case whole:
			at.item, at.exists = first, true
		case found && first.mode != modeFolder:
			at.under = first.path
		case !found:
			if folder, err := store.isFolder(at.top, at.path); err != nil {
				return at, err
			} else if folder {
				return at, at.isFolder()
			}
		}
		return at, nil
	}
	return at, badPath(name, "is a loop of links; delete one of them")
}

// firstAlong finds the entry at a path, or else at one of the folders that lead to it.
func (s nodes) firstAlong(top node, name string) (it item, found bool, err error) {
	for ; name != "." && !found && err == nil; name = path.Dir(name) {
		it, found, err = s.find(top, name)
	}
	return it, found, err
}

// through respells a path that begins with a link.
func (t Tree) through(link File, name string) (string, error) {
	target, err := t.Target(link)
	if err != nil {
		return "", err
	}
	inside, stays := Resolve(link.Path, target)
	if !stays {
		return "", api.Errorf(api.Invalid, "%q is a link to %.200q, outside the workspace, so only a command can follow it", link.Path, target)
	}
	if name = path.Join(inside, name[len(link.Path):]); inside == "" {
		name = "./" + name
	}
	return Clean(name)
}

// Resolve gives the path that a link with a target leads to, and whether that is in the workspace.
func Resolve(link, target string) (string, bool) {
	if !strings.HasPrefix(target, "/") {
		target = mount + path.Dir(link) + "/" + target
	}
	inside, err := CleanFolder(path.Clean(target))
	return inside, err == nil
}

func (at place) isFolder() error { return clash{path: at.path, file: at.path}.refusal() }

func (at place) missing() error {
	return api.Errorf(api.NotFound, "there is no file %q; list the files to see their names", at.path)
}

// checkNew decides whether a file can be created at the place, which was spelled as typed.
func (at place) checkNew(typed string) error {
	switch {
	case strings.TrimRight(typed, `/\`) != typed:
		return badPath(typed, "ends with a slash, so it names a folder; name a file in it, and the folder is made")
	case at.under != "":
		return clash{path: at.path, file: at.under}.refusal()
	}
	return CheckTotals(at.top.totals().files+1, 0)
}
