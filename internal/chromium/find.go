// Package chromium finds a browser of the Chromium family, and starts it with the extension.
package chromium

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// ErrNotFound means that no browser is installed in a usual place.
var ErrNotFound = errors.New("no browser was found: install Chrome, Edge, Brave or Chromium, or set BOBBIN_BROWSER to the path of one")

// Find returns the program that BOBBIN_BROWSER names, or else the first browser that is installed.
func Find() (string, error) {
	if chosen := os.Getenv("BOBBIN_BROWSER"); chosen != "" {
		program, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("BOBBIN_BROWSER must name a browser's executable file: %w", err)
		}
		return program, nil
	}
	for _, candidate := range candidates() {
		if program, err := exec.LookPath(candidate); err == nil {
			return program, nil
		}
	}
	return "", ErrNotFound
}

func candidates() []string {
	var paths []string
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Microsoft Edge", "Brave Browser", "Chromium"} {
			program := filepath.Join("/Applications", app+".app", "Contents", "MacOS", app)
			paths = append(paths, program, filepath.Join(os.Getenv("HOME"), program))
		}
	case "windows":
		for _, program := range []string{
			`Google\Chrome\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`,
			`BraveSoftware\Brave-Browser\Application\brave.exe`,
			`Chromium\Application\chrome.exe`,
		} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				paths = append(paths, filepath.Join(os.Getenv(folder), program))
			}
		}
	default:
		paths = []string{"google-chrome", "google-chrome-stable", "microsoft-edge", "brave-browser", "chromium", "chromium-browser"}
	}
	return paths
}
