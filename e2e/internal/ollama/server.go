// Package ollama runs a real Ollama server for tests, with a tiny model of three fixed answers.
package ollama

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/e2e/internal/browser"
)

// Server is Ollama with its default settings, on a free loopback port.
type Server struct {
	URL string
	log string
}

var listening = regexp.MustCompile(`Listening on (127\.0\.0\.1:\d+)`)

// Start runs the program that BOBBIN_OLLAMA or PATH names until the test ends.
// Without one it skips the test, or under CI fails it.
func Start(t *testing.T) *Server {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("BOBBIN_OLLAMA"), "ollama"))
	if err != nil && os.Getenv("CI") != "true" && os.Getenv("BOBBIN_OLLAMA") == "" {
		t.Skip("Ollama is not installed. Put it on PATH, or name it in BOBBIN_OLLAMA.")
	}
	must(t, err)
	home := t.TempDir()
	command := func(address string, arguments ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, arguments...)
		cmd.Dir = home
		cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "OLLAMA_") })
		cmd.Env = append(cmd.Env, "HOME="+home, "USERPROFILE="+home, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
		// Killed outright, the server would leave its model's process behind.
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
		return cmd
	}

	server := &Server{log: filepath.Join(home, "log")}
	log, err := os.Create(server.log)
	must(t, err)
	serve := command("127.0.0.1:0", "serve")
	serve.Stdout, serve.Stderr = log, log
	must(t, errors.Join(serve.Start(), log.Close()))
	t.Cleanup(func() {
		_ = serve.Wait() // It reports only the interrupt.
		if t.Failed() {
			t.Logf("Ollama's log:\n%s", server.output(t))
		}
	})
	browser.Eventually(t, "Ollama to listen", func() error {
		address := listening.FindStringSubmatch(server.output(t))
		if address == nil {
			return errors.New("its log names no address")
		}
		server.URL = "http://" + address[1]
		return nil
	})

	must(t, os.WriteFile(filepath.Join(home, "puppet.gguf"), puppet(), 0o600))
	must(t, os.WriteFile(filepath.Join(home, "Modelfile"), []byte(modelfile), 0o600))
	if output, err := command(server.URL, "create", Model).CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, output)
	}
	return server
}

// Answered counts the chat requests that the server has answered with an HTTP status.
func (s *Server) Answered(t *testing.T, status string) int {
	t.Helper()
	return len(regexp.MustCompile(`\| `+status+` \|.*POST +"/api/chat"`).FindAllString(s.output(t), -1))
}

func (s *Server) output(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(s.log)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
