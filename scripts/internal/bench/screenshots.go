package bench

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bobbin/internal/build"
	"bobbin/internal/chromium"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

var (
	//go:embed scene/shop.html.tmpl
	shopPage string
	//go:embed scene/chart.html
	chartPage string
)

var kettles = []struct {
	Name, Colour  string
	Litres, Price float64
}{
	{"Heron", "#5b8a86", 1.7, 49}, {"Wren", "#c9683f", 1, 59}, {"Finch", "#d9ae45", 1.5, 65},
	{"Plover", "#7d8aa8", 1.2, 39}, {"Swift", "#a85b6b", 0.8, 45}, {"Teal", "#8a9a5b", 2, 84},
}

const chartScript = `const text = await (await fetch("kettles.csv")).text();
const [, ...rows] = text.trim().split("\n");

const kettles = rows.map((row) => {
  const [name, litres, price] = row.split(",");
  return { name, cost: price / litres };
});
const most = Math.max(...kettles.map((it) => it.cost));

for (const { name, cost } of kettles) {
  const bar = document.createElement("div");
  bar.textContent = name + " $" + cost.toFixed(0);
  bar.style.width = (94 * cost) / most + "%";
  document.body.append(bar);
}
`

const density = 1.5

// Screenshots takes the README's pictures again, of the built extension. The model is scripted, and its tools are real.
func Screenshots(ctx context.Context, checkout build.Checkout) (err error) {
	scratch, err := os.MkdirTemp("", "bobbin-screenshots-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	s := &stage{ctx: ctx, checkout: checkout, scratch: scratch}
	defer s.close()
	defer recoverAbort(&err)
	r := s.panelRig(chromedp.Flag("hide-scrollbars", true))
	ask(r.extension, api.SettingsSet, api.SettingsChange{PageRead: new(true)})
	shop, shared := r.openShop(s)
	thread := r.newThread("Kettle prices")

	table := bytes.NewBufferString("name,litres,price\n")
	for _, kettle := range kettles {
		fmt.Fprintf(table, "%s,%g,%g\n", kettle.Name, kettle.Litres, kettle.Price)
	}
	r.turn(api.SendParams{Thread: thread, Tab: shared, Text: "Put these kettles in a spreadsheet. Which is the best value?"},
		enginetest.Call("page_read", map[string]string{}), write("kettles.csv", table.String()),
		enginetest.Say("I saved all six. The **Heron** is the best value:\n\n| Kettle | Litres | Price | Per litre |\n|---|--:|--:|--:|\n",
			"| Heron | 1.7 | $49 | $28.82 |\n| Plover | 1.2 | $39 | $32.50 |\n| Teal | 2.0 | $84 | $42.00 |"))
	beside := capture(shop, 800, "light")
	panel := r.shoot("#/thread/"+thread, ".turn-changes", "light")
	save(checkout.Path("docs/panel.png"), beside, panel)

	r.turn(api.SendParams{Thread: thread, Text: "Chart the price per litre."}, write("index.html", chartPage), write("chart.js", chartScript),
		enginetest.Say("Here it is. It reads `kettles.csv`, so it follows your edits."))
	preview := r.shoot("#/thread/"+thread, "iframe", "dark")
	r.turn(api.SendParams{Thread: thread, Text: "Sort it, and show cents."},
		enginetest.Call("edit", map[string]string{"path": "chart.js", "old": "});\nconst most", "new": "});\nkettles.sort((a, b) => a.cost - b.cost);\nconst most"}).
			And("edit", map[string]string{"path": "chart.js", "old": "toFixed(0)", "new": "toFixed(2)"}).
			And("edit", map[string]string{"path": "index.html", "old": "Price per litre", "new": "Price per litre, best first"}),
		enginetest.Say("Done."))
	messages := ask(r.extension, api.MessagesList, api.MessagesParams{Thread: thread}).Messages
	for _, message := range messages {
		require(message.Role != transcript.RoleTool || message.Blocks[0].Result.Outcome == transcript.OutcomeOK, "a tool failed: %s", message.Blocks[0].Text)
	}
	diff := r.shoot(fmt.Sprintf("#/changes/%s/%d", thread, messages[len(messages)-1].ID), ".diff .code-keyword", "dark")
	editor := r.shoot("#/files/"+thread+"?path=chart.js", ".editor-foot", "dark")
	save(checkout.Path("docs/files.png"), preview, diff, editor)
	return nil
}

func write(path, content string) enginetest.Reply {
	return enginetest.Call("write", map[string]string{"path": path, "content": content})
}

func (r *panelRig) openShop(s *stage) (*tab, *transcript.Tab) {
	shop := template.Must(template.New("shop").Parse(shopPage))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = shop.Execute(w, kettles) }))
	s.onClose(server.Close)
	created, err := chromedp.CallBrowser(r.session.Context, target.CreateTarget, target.CreateTargetParams{URL: server.URL, Background: new(true)})
	must(err)
	ctx, cancel := chromedp.NewContext(r.session.Context, chromedp.WithTargetID(created.TargetID))
	s.onClose(cancel)
	must(chromium.Attach(ctx, cancel))
	opened := &tab{ctx}
	eventually(r.ctx, "the shop to load", func() bool { return opened.holds(`document.title === "Kettles"`) })
	number := r.number(`chrome.runtime.sendMessage({ type: "tab.list" }).then(([{ id }]) => id)`)
	return opened, &transcript.Tab{ID: int64(number), URL: server.URL + "/", Title: "Kettles"}
}

func (r *panelRig) shoot(place, selector, scheme string) image.Image {
	mustCall(chromedp.Call(r.panel.ctx, page.BringToFront, cdp.Empty{}))
	r.visit(place, fmt.Sprintf("document.querySelector(%q)", selector))
	return capture(r.panel, panelWidth, scheme)
}

func capture(t *tab, width int64, scheme string) image.Image {
	mustCall(chromedp.Call(t.ctx, page.BringToFront, cdp.Empty{}))
	mustCall(chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}))
	must(chromedp.Do(t.ctx, chromedp.EmulateViewport(width, panelHeight, chromedp.EmulateScale(density))))
	// A preview's frame cannot be asked whether it has drawn itself.
	time.Sleep(3 * time.Second)
	taken, err := chromedp.Call(t.ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{})
	must(err)
	picture, err := png.Decode(bytes.NewReader(taken.Data))
	must(err)
	return picture
}

// save puts pictures side by side, with a line around each.
func save(path string, pictures ...image.Image) {
	const line = 2
	width := line
	for _, picture := range pictures {
		width += picture.Bounds().Dx() + line
	}
	sheet := image.NewRGBA(image.Rect(0, 0, width, pictures[0].Bounds().Dy()+2*line))
	draw.Draw(sheet, sheet.Bounds(), image.NewUniform(color.Gray{Y: 150}), image.Point{}, draw.Src)
	corner := image.Pt(line, line)
	for _, picture := range pictures {
		draw.Draw(sheet, picture.Bounds().Add(corner), picture, image.Point{}, draw.Src)
		corner.X += picture.Bounds().Dx() + line
	}
	var encoded bytes.Buffer
	must((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&encoded, sheet))
	must(os.WriteFile(path, encoded.Bytes(), 0o644))
	fmt.Println("Wrote", path)
}
