package browser

import (
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
)

var proportionalSizes = regexp.MustCompile(`(?m)^Pss_(Anon|File|Shmem):\s+(\d+) kB`)

// Memory is the MiB that all of the browser's processes hold, with a shared page counted once. It needs Linux.
// The system may drop the pages of files at any time, so they are counted apart.
func (b *Browser) Memory() (own, files float64) {
	b.t.Helper()
	for _, info := range Send(b, systeminfo.GetProcessInfo, cdp.Empty{}).ProcessInfo {
		// A process may have ended since it was listed.
		sizes, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", info.ID))
		for _, found := range proportionalSizes.FindAllStringSubmatch(string(sizes), -1) {
			kiB, err := strconv.ParseFloat(found[2], 64)
			must(b.t, err)
			if found[1] == "File" {
				files += kiB / 1024
			} else {
				own += kiB / 1024
			}
		}
	}
	if own == 0 {
		b.t.Fatal("This system does not tell how much memory the browser holds.")
	}
	return own, files
}
