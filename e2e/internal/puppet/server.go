// Package puppet runs real model servers for tests, with a tiny model of three fixed answers.
package puppet

import (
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

// Server is a model server with its default settings, on a free loopback port.
type Server struct {
	URL string
	// home is its working folder, which has the model's file.
	home string
	// refusal is what its log says for each request that was too long.
	refusal *regexp.Regexp
}

const modelFile = "puppet.gguf"

func newServer(t *testing.T, refusal string) *Server {
	t.Helper()
	server := &Server{home: t.TempDir(), refusal: regexp.MustCompile(refusal)}
	must(t, os.WriteFile(filepath.Join(server.home, modelFile), weights(), 0o600))
	return server
}

// command runs until the test ends, with none of the user's own settings for either server.
func (s *Server) command(t *testing.T, variables []string, program string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, arguments...)
	cmd.Dir = s.home
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "OLLAMA_") || strings.HasPrefix(variable, "LLAMA_")
	})
	cmd.Env = slices.Concat(cmd.Env, []string{"HOME=" + s.home, "USERPROFILE=" + s.home}, variables)
	// Killed outright, Ollama would leave its model's process behind.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	return cmd
}

// start waits until the server's log matches listening, which captures its address.
func (s *Server) start(t *testing.T, serve *exec.Cmd, listening string) {
	t.Helper()
	log, err := os.Create(filepath.Join(s.home, "log"))
	must(t, err)
	serve.Stdout, serve.Stderr = log, log
	must(t, errors.Join(serve.Start(), log.Close()))
	t.Cleanup(func() {
		_ = serve.Wait() // It reports only the interrupt.
		if t.Failed() {
			t.Logf("The server's log:\n%s", s.output(t))
		}
	})
	browser.Eventually(t, "the server to listen", func() error {
		address := regexp.MustCompile(listening).FindStringSubmatch(s.output(t))
		if address == nil {
			return errors.New("its log names no address")
		}
		s.URL = "http://" + address[1]
		return nil
	})
}

// Overflows counts the requests that the server has refused as too long.
func (s *Server) Overflows(t *testing.T) int {
	t.Helper()
	return len(s.refusal.FindAllString(s.output(t), -1))
}

func (s *Server) output(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(s.home, "log"))
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
