package pack_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/pack"
)

type files = map[string]string

const plain = "---\nname: notes\ndescription: Keeps notes.\n---\nWrite them down.\n"

func zipWith(t testing.TB, fill func(*zip.Writer) error) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := fill(archive); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func zipped(t testing.TB, all files) []byte {
	t.Helper()
	return zipWith(t, func(archive *zip.Writer) error {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			out, err := archive.CreateHeader(&zip.FileHeader{Name: name})
			if err != nil {
				return err
			}
			_, _ = io.WriteString(out, all[name])
		}
		return nil
	})
}

func whole(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func inspect(archive []byte) (*pack.Candidate, error) {
	source, err := pack.FromZip("From Zip.zip", whole(archive))
	if err != nil {
		return nil, err
	}
	return pack.Inspect(source)
}

func inspectFolder(name string, all files) (*pack.Candidate, error) {
	var listed []api.AddedFile
	var content []byte
	for path, text := range all {
		listed, content = append(listed, api.AddedFile{Path: path, Size: int64(len(text))}), append(content, text...)
	}
	source, err := pack.FromFiles(name, listed, whole(content))
	if err != nil {
		return nil, err
	}
	return pack.Inspect(source)
}

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		plain: "notes|Keeps notes.|Write them down.",
		"\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"):                                                  "notes|Keeps notes.|Write them down.",
		"\n--- \nname: 'My Notes_2'\ndescription: \"Say \\\"hi\\\": now\"  # why\n---":                      `my-notes-2|Say "hi": now|`,
		"---\nname: Cafe\u0301\ndescription: >-\n  Two\n  lines.\nmetadata:\n  name: other\n---\na\n---\nb": "café|Two lines.|a\n---\nb",
		"---\ndescription: |\n  One --- two\n  three\nallowed-tools:\n  - Read\n...\nBody":                  "from-zip|One --- two three|Body",
		"---\nname: a\ndescription: Use when: asked,\n  or told\nargument-hint: [x] [y]\n---\nBody":         "a|Use when: asked, or told|Body",
		"---\nname: 2048\ndescription: \"Quoted: fine\"\nhint: `tick`\n---\n":                               "2048|Quoted: fine|",
		"---\nname: a\nname: b\ndescription: &d Twice\nlicense: *d\n---\n":                                  "b|Twice|",
	} {
		read, err := inspect(zipped(t, files{"SKILL.md": text}))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := read.Pack.Name + "|" + read.Pack.Description + "|" + read.Instructions; got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAZipAndItsFolderAreOnePack(t *testing.T) {
	folder, err := inspectFolder("x", files{"SKILL.md": plain, "scripts/é.py": "print(1)", "examples/inner/SKILL.md": plain, ".git/HEAD": "x"})
	if err != nil || folder.Pack.Bundled != 2 {
		t.Fatalf("got %+v, %v", folder, err)
	}
	for _, all := range []files{
		{
			"notes/": "", "notes/SKILL.md": plain, "notes/scripts/e\u0301.py": "print(1)", "notes/examples/inner/SKILL.md": plain,
			"notes/.DS_Store": "x", "__MACOSX/notes/._SKILL.md": "x",
		},
		{"README.md": "x", `a\notes\`: "", `a\notes\skill.md`: plain, `a\notes\scripts\é.py`: "print(1)", `a\notes\examples\inner\SKILL.md`: plain},
	} {
		if read, err := inspect(zipped(t, all)); err != nil || read.Pack.Digest != folder.Pack.Digest {
			t.Errorf("%q gave %+v, %v", all, read, err)
		}
	}
}

func TestOnePackIsChosenFromARepository(t *testing.T) {
	skill := func(name string) string { return strings.Replace(plain, "notes", name, 1) }
	source, err := pack.FromZip("main.zip", whole(zipped(t, files{
		"main/template/SKILL.md": skill("template"), "main/skills/pdf/SKILL.md": skill("pdf"), "main/skills/pdf/Demo/SKILL.md": plain,
		"main/skills/pdf-x/SKILL.md": skill("pdf-x"), "main/old/pdf-x/SKILL.md": skill("old"),
	})))
	if want := []string{"main/old/pdf-x", "main/skills/pdf-x", "main/skills/pdf", "main/template"}; err != nil || !slices.Equal(source.Folders(), want) {
		t.Fatalf("got %q, %v", source.Folders(), err)
	}
	for only, want := range map[string]string{
		"": "several packs", "pdf-x": "several packs", "df": "no pack in a folder",
		"pdf": "is pdf with 1", `skills\pdf-x\`: "is pdf-x with 0", "main/old/pdf-x/": "is old with 0",
	} {
		read, err := pack.Inspect(source.Only(only))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint("is ", read.Pack.Name, " with ", read.Pack.Bundled)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", only, got, want)
		}
	}
}

func TestALinkIsLeftOut(t *testing.T) {
	read, err := inspect(zipWith(t, func(archive *zip.Writer) error {
		link := &zip.FileHeader{Name: "notes"}
		link.SetMode(fs.ModeSymlink)
		out, _ := archive.CreateHeader(link)
		_, _ = io.WriteString(out, "../elsewhere")
		out, _ = archive.Create("SKILL.md")
		_, err := io.WriteString(out, plain)
		return err
	}))
	if err != nil || read.Pack.Bundled != 0 || !slices.Equal(read.Notes, []string{"Its links are left out."}) {
		t.Errorf("got %+v, %v", read, err)
	}
}

// bomb has entries of 64 MiB of zeros that declare a size.
func bomb(t *testing.T, declared uint64) []byte {
	var deflated bytes.Buffer
	deflater, _ := flate.NewWriter(&deflated, flate.BestSpeed)
	_, _ = deflater.Write(make([]byte, 1<<20))
	_ = deflater.Flush()
	zeros := append(bytes.Repeat(deflated.Bytes(), 64), 3, 0)
	return zipWith(t, func(archive *zip.Writer) error {
		out, _ := archive.Create("SKILL.md")
		_, _ = io.WriteString(out, plain)
		out, _ = archive.CreateRaw(&zip.FileHeader{Name: "zeros", Method: zip.Deflate, CompressedSize64: uint64(len(zeros)), UncompressedSize64: declared})
		_, err := out.Write(zeros)
		return err
	})
}

func TestWhatIsWrongIsNamed(t *testing.T) {
	with := func(name, content string) []byte { return zipped(t, files{"SKILL.md": plain, name: content}) }
	manifest := func(text string) []byte {
		pin := fmt.Sprintf(`"runtime":{"path":"r.js","sha256":"%x"}`, sha256.Sum256(nil))
		return zipped(t, files{"SKILL.md": plain, "r.js": "", "r.wasm": "MZ", "bobbin.json": strings.ReplaceAll(text, "PIN", pin)})
	}
	many := func(count int) []byte {
		all := files{}
		for at := range count {
			all[fmt.Sprintf("%0200d", at)] = ""
		}
		return zipped(t, all)
	}
	laughs := []byte("---\na: &a [x,x,x,x,x,x,x,x,x]\n")
	for level := 'b'; level <= 'z'; level++ {
		laughs = fmt.Appendf(laughs, "%c: &%[1]c [%s]\n", level, strings.Repeat("*"+string(level-1)+",", 9))
	}
	for _, test := range []struct {
		cause   string
		archive []byte
	}{
		{"not a zip", []byte("<html>")},
		{"not a zip", with("a", "b")[:100]},
		{"has no SKILL.md", zipped(t, files{"README.md": plain})},
		{"several packs", zipped(t, files{"a/SKILL.md": plain, "b/SKILL.md": plain})},
		{"between two lines of ---", with("SKILL.md", "# Notes")},
		{"between two lines of ---", with("SKILL.md", "---\nname: a\ndescription: b\n")},
		{"has no description", with("SKILL.md", "---\nname: a\ndescription:\n---\n")},
		{"has no description", with("SKILL.md", string(laughs)+"description: *z\n---\n")},
		{"cannot be read", with("SKILL.md", "---\n- a\n- b\n---\n")},
		{"needs a name", with("SKILL.md", "---\nname: ../..\ndescription: b\n---\n")},
		{"its limit is 256 KiB", with("SKILL.md", plain+strings.Repeat("a", 256<<10))},
		{`"../x" leads outside`, with("../x", "")},
		{"leads outside", with(`a\..\..\x`, "")},
		{"leads outside", with("/workspace/x", "")},
		{"leads outside", with(`C:\x`, "")},
		{"leads outside", with("__MACOSX/../../x", "")},
		{"control character", with("a\nb", "")},
		{"two entries", with("./SKILL.md/a", "")},
		{"unpacks to more than", bomb(t, 64<<20)},
		{"unpacks to more than", bomb(t, 1<<63)},
		{"holds more than it declares", bomb(t, 100)},
		{"limit of 2000 files", many(2001)},
		{"limit of 2000 files", many(10_000)},
		{"in bobbin.json, not valid JSON", manifest(`{"sites":[],}`)},
		{`unknown field "network"`, manifest(`{"network":true}`)},
		{"need a runtime", manifest(`{"turns":1}`)},
		{"turns must be", manifest(`{PIN,"turns":26}`)},
		{"is not like example.org", manifest(`{"sites":["*"]}`)},
		{`tool 1: the name "bash" is taken`, manifest(`{PIN,"tools":[{"name":"bash","description":""}]}`)},
		{`"mcp_a" is taken`, manifest(`{PIN,"tools":[{"name":"mcp_a","description":""}]}`)},
		{"must be a JSON Schema", manifest(`{PIN,"tools":[{"name":"a","description":"","parameters":{"type":"string"}}]}`)},
		{"but the file has e3b0c442", manifest(`{"runtime":{"path":"r.js","sha256":"00"},"turns":1}`)},
		{"not a .js or .wasm file", manifest(`{"runtime":{"path":"../r.js"},"turns":1}`)},
		{"not a WebAssembly module", manifest(`{"runtime":{"path":"r.wasm"},"turns":1}`)},
	} {
		_, err := inspect(test.archive)
		if kind := api.KindOf(err); (kind != api.Invalid && kind != api.Limit) || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("got %q: %v, want %q", kind, err, test.cause)
		}
	}
}

func TestSitesMatchByHostAndPath(t *testing.T) {
	read, err := inspectFolder("", files{"SKILL.md": plain, "bobbin.json": "\uFEFF" + `{"sites":[" https://Example.org/","code.test/*/pull","localhost:8080"]}`})
	if err != nil {
		t.Fatal(err)
	}
	for page, want := range map[string]bool{
		"https://example.org": true, "http://www.EXAMPLE.org:81/a?b": true, "https://code.test/a/pull/1": true, "http://localhost:8080/": true,
		"https://badexample.org/": false, "https://example.org.test/": false, "https://example.org@other.test/": false, "file://example.org/": false,
		"https://code.test/a/pulls": false, "https://code.test/a": false, "https://code.test/?a/pull": false, "http://localhost/": false,
	} {
		if pack.IsFor(read.Pack, page) != want {
			t.Errorf("%s: want %v", page, want)
		}
	}
}

func FuzzInspect(f *testing.F) {
	f.Add(zipped(f, files{"a/SKILL.md": plain, "a/bobbin.json": `{"sites":["a.b/c"]}`}))
	f.Fuzz(func(t *testing.T, archive []byte) {
		if _, err := inspect(archive); api.KindOf(err) == api.Internal {
			t.Error(err)
		}
	})
}

var skills = flag.String("skills", "", "a folder of other people's skills, each of which must read")

func TestOtherPeoplesSkillsRead(t *testing.T) {
	if *skills == "" {
		t.Skip("Give -skills FOLDER.")
	}
	count := 0
	err := filepath.WalkDir(*skills, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "SKILL.md" {
			return err
		}
		count++
		if _, err := inspect(zipWith(t, func(archive *zip.Writer) error { return archive.AddFS(os.DirFS(filepath.Dir(path))) })); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		return nil
	})
	if t.Logf("%d skills", count); err != nil || count == 0 {
		t.Error(err)
	}
}
