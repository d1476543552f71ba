package bench

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"

	"bobbin/internal/build"
)

// A testPage is a page, and an element to click on it.
type testPage struct {
	name, url string
	// rounds is a multiple of the number of contenders, so each goes first as often.
	rounds int
	// label is the text of the element to click.
	label string
	// says must be in every first read, and saysAfter in every result of the click.
	says, saysAfter string
	// ready and clicked are JavaScript: the page is as it should be, and the click has had its effect.
	ready, clicked string
}

func largePage(site string) testPage {
	return testPage{
		name: "large", url: site + "/library/stdtypes.html", rounds: 6,
		label: "str()",
		says:  "The principal built-in types are",
		// The link leads to a later part of the same page.
		saysAfter: "Built-in Types",
		ready:     `document.querySelectorAll("*").length >= 10000`,
		clicked:   `location.hash === "#str" && scrollY > 0`,
	}
}

func smallPage(site string) testPage {
	return testPage{
		name: "small", url: site + "/list", rounds: 18,
		label: "Show more",
		says:  "Water the plants", saysAfter: "Return the books",
		ready:   `document.title === "Tasks"`,
		clicked: `document.querySelectorAll("li").length === 4`,
	}
}

const taskList = `<!doctype html><html lang="en"><title>Tasks</title>
<nav><a href="#all">All</a> <a href="#open">Open</a> <a href="#done">Done</a></nav>
<main>
	<h1>Tasks</h1>
	<label>New task <input></label>
	<ul>
		<li><label><input type="checkbox"> Water the plants</label>
		<li><label><input type="checkbox" checked> Mend the fence</label>
		<li><label><input type="checkbox"> Sweep the yard</label>
	</ul>
	<button type="button">Show more</button>
</main>
<script>
	document.querySelector("button").onclick = () =>
		document.querySelector("ul").insertAdjacentHTML("beforeend", '<li><label><input type="checkbox"> Return the books</label>');
</script>`

func serveTestPages(docs string) *httptest.Server {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(docs)))
	routes.HandleFunc("/list", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, taskList) })
	return httptest.NewServer(routes)
}

// pythonDocs is the folder of Debian's python3-doc: the installed one, or else one unpacked in the cache.
func pythonDocs(ctx context.Context, checkout build.Checkout) string {
	docs := docsUnder("/")
	if docs != "" {
		return docs
	}
	must(build.WithCache(ctx, "python3-doc", func(cache string) error {
		root := filepath.Join(cache, "root")
		if docsUnder(root) == "" {
			if err := unpackDocs(ctx, checkout, root); err != nil {
				return fmt.Errorf("the large page comes from Debian's python3-doc, which is not installed and could not be fetched: %w", err)
			}
		}
		docs = docsUnder(root)
		return nil
	}))
	require(docs != "", "python3-doc no longer holds library/stdtypes.html")
	return docs
}

func docsUnder(root string) string {
	found, _ := filepath.Glob(filepath.Join(root, "usr/share/doc/python3.*/html/library/stdtypes.html"))
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(filepath.Dir(found[0]))
}

// unpackDocs also takes what the package depends on, as that holds the pages and their scripts.
func unpackDocs(ctx context.Context, checkout build.Checkout, root string) error {
	work, err := os.MkdirTemp(filepath.Dir(root), "fetch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	needed, err := checkout.Command(ctx, nil, "apt-cache", "depends", "--recurse", "--important", "python3-doc").Output()
	if err != nil {
		return fmt.Errorf("apt-cache depends: %w", err)
	}
	names := regexp.MustCompile(`(?m)^\w\S*`).FindAllString(string(needed), -1)
	download := checkout.Command(ctx, nil, "apt-get", append([]string{"download"}, names...)...)
	download.Dir = work
	if err := build.Quietly(download); err != nil {
		return err
	}
	archives, _ := filepath.Glob(filepath.Join(work, "*.deb"))
	for _, archive := range archives {
		if err := build.Quietly(checkout.Command(ctx, nil, "dpkg-deb", "--extract", archive, filepath.Join(work, "root"))); err != nil {
			return err
		}
	}
	return os.Rename(filepath.Join(work, "root"), root)
}
