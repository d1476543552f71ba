// Command command is the WASI module of the suite for the Modules port. Its input says what it does.
package main

import (
	"io"
	"os"
	"time"
)

var kept [][]byte

func main() {
	input, _ := io.ReadAll(os.Stdin)
	switch string(input) {
	case "loop":
		for {
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "nap":
		time.Sleep(time.Millisecond)
	case "hog":
		for {
			kept = append(kept, make([]byte, 8<<20))
		}
	case "recurse":
		descend(0)
	case "flood":
		for {
			os.Stdout.Write(input)
		}
	case "fail":
		os.Stderr.WriteString("no good")
		os.Exit(3)
	case "look":
		_, err := os.ReadDir("/")
		if err == nil || len(os.Environ()) > 0 || time.Now().Year() < 2025 {
			os.Exit(1)
		}
	}
	os.Stdout.Write(input)
}

func descend(level int) int { return descend(level+1) + 1 }
