package browser

import (
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
)

var proportionalSize = regexp.MustCompile(`(?m)^Pss:\s+(\d+) kB`)

// Memory is the MiB that all of the browser's processes hold, with a shared page counted once. It needs Linux.
func (b *Browser) Memory() (total float64) {
	b.t.Helper()
	for _, info := range Send(b, systeminfo.GetProcessInfo, cdp.Empty{}).ProcessInfo {
		// A process may have ended since it was listed.
		sizes, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", info.ID))
		if found := proportionalSize.FindSubmatch(sizes); found != nil {
			kiB, err := strconv.ParseFloat(string(found[1]), 64)
			must(b.t, err)
			total += kiB / 1024
		}
	}
	if total == 0 {
		b.t.Fatal("This system does not tell how much memory the browser holds.")
	}
	return total
}
