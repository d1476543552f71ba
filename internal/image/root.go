package image

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	erofs "github.com/erofs/go-erofs"
)

// root is the guest's file system, by path. Folders that hold something need no entry.
type root map[string]entry

// entry's data is a link's target.
type entry struct {
	mode fs.FileMode
	data []byte
}

// unwanted is documentation, translations, and programs that need the network or what is left out.
var unwanted = regexp.MustCompile(`^usr/share/(doc|man|info|locale|lintian|bash-completion|gitweb|perl5|bug|menu|applications|pixmaps|doc-base|initramfs-tools|zoneinfo/(right|posix))(/|$)` +
	`|/gconv/|^usr/lib/python3[^/]*/(test(/|$)|sitecustomize\.py$)|^etc/python3` +
	`|^usr/(bin|lib/git-core)/(git-(daemon|http-.*|imap-send|remote-(ht|f)tps?|shell|sh-i18n--envsubst)|scalar|localedef)$`)

// merged follows Debian's links from /bin, /sbin and /lib into /usr.
func merged(name string) string {
	name = path.Clean("/" + name)[1:]
	if top, _, _ := strings.Cut(name, "/"); top == "bin" || top == "sbin" || top == "lib" {
		return "usr/" + name
	}
	return name
}

func (r root) add(header *tar.Header, content io.Reader) (err error) {
	name, added := merged(header.Name), entry{mode: header.FileInfo().Mode() & (fs.ModeType | fs.ModePerm)}
	switch {
	case header.Typeflag == tar.TypeDir, unwanted.MatchString(name):
		return nil
	case header.Typeflag == tar.TypeSymlink:
		if path.IsAbs(header.Linkname) && merged(header.Linkname) == name {
			return nil
		}
		added.data = []byte(header.Linkname)
	case header.Typeflag == tar.TypeLink:
		added = entry{fs.ModeSymlink, []byte("/" + merged(header.Linkname))}
	default:
		added.data, err = io.ReadAll(content)
	}
	r[name] = added
	return err
}

const bashrc = `PS1='\[\e[1m\]\w\[\e[0m\] \$ '
alias ls='ls --color=auto' grep='grep --color=auto'
`

// A workspace keeps neither inodes nor owners, so git must not go by them. A command's
// processes end with it, so git must not leave any work to the background.
const gitconfig = `[user]
	name = Bobbin
	email = bobbin@localhost
[init]
	defaultBranch = main
	templateDir =
[core]
	checkStat = minimal
	trustctime = false
	preloadIndex = false
	createObject = rename
	fsync = none
	editor = nano
	pager = less
[gc]
	autoDetach = false
[maintenance]
	auto = false
`

// configure does what the packages' installation scripts would have, and ties the root to the guest's rooms.
func (r root) configure() {
	for name, target := range map[string]string{
		"bin": "usr/bin", "sbin": "usr/sbin", "lib": "usr/lib", "var/tmp": "/tmp", "etc/mtab": "/proc/self/mounts",
		"etc/passwd": "/run/passwd", "etc/group": "/run/group", "home/bobbin": "/run/home",
		"usr/bin/sh": "bash", "usr/bin/awk": "gawk", "usr/bin/python": "python3", "usr/lib/git-core/git": "../../bin/git",
	} {
		r[name] = entry{fs.ModeSymlink, []byte(target)}
	}
	for applet := range strings.FieldsSeq("bc bunzip2 bzcat bzip2 cal clear free hexdump killall ps reset rev strings time top uptime vi watch which xxd") {
		r["usr/bin/"+applet] = entry{fs.ModeSymlink, []byte("busybox")}
	}
	for name, text := range map[string]string{
		"etc/hosts": "127.0.0.1 localhost bobbin\n::1 localhost\n", "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
		"etc/bash.bashrc": bashrc, "etc/gitconfig": gitconfig,
	} {
		r[name] = entry{0o644, []byte(text)}
	}
	for folder := range strings.FieldsSeq("dev proc run tmp workspace mnt/views mnt/groups") {
		r[folder] = entry{mode: fs.ModeDir | 0o755}
	}
	r["mnt"] = entry{mode: fs.ModeDir | 0o700}
}

const (
	// Python takes a cached module for stale if its source has another time.
	builtAt   = 1_700_000_000
	partBytes = 1 << 20
)

// write stores the root in dir as an EROFS image, cut into the parts that extension/linux/disk.ts loads.
func (r root) write(dir string) error {
	whole, err := os.CreateTemp(dir, "root")
	if err != nil {
		return err
	}
	defer os.Remove(whole.Name())
	defer whole.Close()
	image := erofs.Create(whole, erofs.WithBuildTime(builtAt, 0), erofs.WithTempDir(dir))
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if err := r[name].writeTo(image, "/"+name); err != nil {
			return fmt.Errorf("add %s to the image: %w", name, err)
		}
	}
	if err := image.Close(); err != nil {
		return err
	}
	content, err := os.ReadFile(whole.Name())
	if err != nil {
		return err
	}
	// v86 makes the disk a whole number of cylinders, and the kernel reads its end.
	content = append(content, make([]byte, 2*partBytes-len(content)%partBytes)...)
	for i, part := range slices.Collect(slices.Chunk(content, partBytes)) {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("root-%d.bin", i)), part, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "root.json"), fmt.Appendf(nil, `{"bytes":%d,"partBytes":%d}`, len(content), partBytes), 0o644)
}

func (e entry) writeTo(image *erofs.Writer, name string) error {
	switch e.mode.Type() {
	case fs.ModeDir:
		return image.Mkdir(name, e.mode)
	case fs.ModeSymlink:
		return image.Symlink(string(e.data), name)
	}
	file, err := image.Create(name)
	if err == nil {
		err = file.Chmod(e.mode)
	}
	if err == nil {
		_, err = file.ReadFrom(bytes.NewReader(e.data))
	}
	if err != nil {
		return err
	}
	return file.Close()
}
