package folder

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestIgnoresAgreeWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("It compares with git, which is not installed.")
	}
	names := []string{
		"a.log", "keep.log", "src/a.log", "src/keep.log", "src/build/x", "build/x", "build/keep.log", "lib/build", "doc/a/b/c.txt", "doc/c.txt", "src/doc/c.txt",
		"#hash", "!bang", "space ", "space", "{a,b}", "a", "b1", "bx", ".env", "café", "x/a/y", "a.o", "star*",
	}
	for _, rules := range [][2]string{
		{"*.log\n!keep.log\n", ""}, {"*.log\r\n", "!a.log"}, {"\ufeffbuild/\n!build/keep.log", ""}, {"/build", "/doc"}, {"build", "!build"},
		{"doc/**/c.txt", ""}, {"**/doc/c.txt", ""}, {"doc/**\n!doc/c.txt", ""}, {"doc/*.txt", ""}, {"doc/**/", ""}, {"*\n!*/\n!*.txt", ""}, {"/*\n!/src", "*.log"},
		{"#hash\n\\!bang", ""}, {"\\#hash", ""}, {"space\\ ", ""}, {"space  ", ""}, {"{a,b}", ""}, {"b[0-9]\n*.[oa]", ""}, {"b[!0-9]", ""}, {"b[[:digit:]]", ""},
		{"b?\n.*", ""}, {"café\n[", ""}, {"a/", ""}, {"**/a", ""}, {"**.log", ""}, {"x/**y", ""}, {"star\\*", ""}, {"/\n!\n", "**"},
	} {
		dir := t.TempDir()
		texts := map[string]string{"": rules[0], "src": rules[1]}
		for _, name := range append(slices.Clone(names), ignoreFile, "src/"+ignoreFile) {
			file := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(texts[parent(name)]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		git(t, dir, "init")
		kept := strings.Split(git(t, dir, "-c", "core.ignoreCase=false", "ls-files", "-z", "--others", "--exclude-per-directory="+ignoreFile), "\x00")
		ours := &ignores{read: func(folder string) (string, error) { return texts[folder], nil }}
		for _, name := range names {
			if covering, _ := ours.covering(name); (covering == "") != slices.Contains(kept, name) {
				t.Errorf("With %q, %q is ignored as %q, and git disagrees.", rules, name, covering)
			}
		}
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", args...)
	command.Dir = dir
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}
