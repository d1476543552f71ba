package bench

import (
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// Each is what a model would write: Python has its csv module, and the script parses quotes itself.
const (
	summaryInPython = `python3 - <<'END'
import csv, collections
units, cents = collections.Counter(), collections.Counter()
with open("sales.csv", newline="") as file:
    rows = csv.reader(file)
    next(rows)
    for _, region, _, count, price in rows:
        units[region] += int(count)
        cents[region] += int(count) * round(float(price) * 100)
for region in sorted(units):
    print(region, units[region], cents[region])
END`
	summaryInJavaScript = `const units = {}, cents = {};
for (const line of (await files.read("sales.csv")).split("\n").slice(1)) {
  if (!line) continue;
  const [, region, , count, price] = line.includes('"') ? line.match(/("[^"]*"|[^,]+)/g) : line.split(",");
  units[region] = (units[region] ?? 0) + Number(count);
  cents[region] = (cents[region] ?? 0) + Number(count) * Math.round(Number(price) * 100);
}
return Object.keys(units).sort().map((region) => [region, units[region], cents[region]].join(" ")).join("\n");`
)

// measureCode summarises one CSV with a script and with Python in the built extension, with Linux already started.
func measureCode(s *stage) []figure {
	const pairs, rows = 3, 100_000
	r := s.panelRig()
	thread := r.newThread("Sales")
	table, summary := salesTable(rows)
	ask(r.extension, api.FilesWrite, api.WriteParams{Thread: thread, Path: "sales.csv", Data: &table})
	r.command(thread, "python3 -c 'import csv, collections'; wc -l sales.csv", fmt.Sprint(rows+1))
	calls := map[bool]enginetest.Reply{
		false: enginetest.Call("bash", map[string]any{"command": summaryInPython, "timeout": api.MaxCommandSeconds}),
		true:  enginetest.Call("code", map[string]any{"source": summaryInJavaScript}),
	}
	var summarising comparison
	interleave(pairs, func(_ int, byCode bool) { summarising.add(byCode, r.call(thread, calls[byCode], summary)) })
	trivial := make([]float64, 7)
	for at := range trivial {
		trivial[at] = r.call(thread, enginetest.Call("code", map[string]any{"source": "return 6 * 7"}), "42")
	}
	const writes = 200
	writing := r.call(thread, enginetest.Call("code", map[string]any{"source": fmt.Sprintf(`for (let n = 0; n < %d; n++) await files.write("n/" + n, "" + n); return "written"`, writes)}), "written")
	return []figure{
		summarising.ratio("Summarising 100,000 rows of CSV with code, against Python under v86", 0.1),
		{"Milliseconds for a script that does nothing", median(trivial), noTarget, fmt.Sprintf("the median of %d", len(trivial))},
		{"Milliseconds for each file that a script writes", writing / writes, noTarget, fmt.Sprintf("%d in one run", writes)},
	}
}

// salesTable returns a CSV, in which every tenth product is quoted, and its totals by region.
func salesTable(rows int) (table []byte, summary string) {
	regions := []string{"Centre", "East", "North", "South", "West"}
	units, cents := make([]int, len(regions)), make([]int, len(regions))
	table = []byte("id,region,product,units,price\n")
	for row := range rows {
		region, count, price, product := row*7%len(regions), 1+row%9, 99+row*37%5000, fmt.Sprint("Item ", row%97)
		if row%10 == 0 {
			product = `"` + product + `, large"`
		}
		table = fmt.Appendf(table, "%d,%s,%s,%d,%d.%02d\n", row, regions[region], product, count, price/100, price%100)
		units[region], cents[region] = units[region]+count, cents[region]+count*price
	}
	for at, region := range regions {
		summary += fmt.Sprintln(region, units[at], cents[at])
	}
	return table, strings.TrimSpace(summary)
}
