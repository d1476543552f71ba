package filestest

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
)

// Noise is a repeatable stream of bytes that do not compress.
func Noise(seed byte, size int64) io.Reader {
	return io.LimitReader(rand.NewChaCha8([32]byte{seed}), size)
}

// Rows is repeatable CSV text of at least size bytes.
func Rows(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []byte
	for row := 1; len(rows) < size; row++ {
		rows = fmt.Appendf(rows, "%d,item-%x,%d.%02d\n", row, random.Uint64(), random.IntN(1000), random.IntN(100))
	}
	return rows
}

// SeedProperties makes property tests repeatable, unless -rapid.seed says otherwise. Call it from TestMain.
func SeedProperties() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
