package bench

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"bobbin/internal/build"
	"bobbin/internal/chromium"
)

var peerPackages = []string{"@playwright/mcp@0.0.86", "chrome-devtools-mcp@1.13.0", "agent-browser@0.41.2"}

// installPeers returns the node_modules, in the user's cache, that holds the peers.
func installPeers(ctx context.Context, checkout build.Checkout) (packages string) {
	must(build.WithCache(ctx, "peers", func(dir string) error {
		packages = filepath.Join(dir, "node_modules")
		options := []string{"install", "--prefix", dir, "--save-exact", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"}
		return build.Quietly(checkout.Command(ctx, nil, "npm", append(options, peerPackages...)...))
	}))
	return packages
}

func (s *stage) peers(packages string) []contender {
	return []contender{
		s.playwright(packages, "Playwright MCP", mcpPeer),
		s.playwright(packages, "Playwright MCP (no settling)", tunedPeer, "--timeout-settle", "0"),
		s.devTools(packages),
		s.agentBrowser(packages),
	}
}

// launchWithPort starts a browser that a peer can attach to.
func (s *stage) launchWithPort() (front *tab, port string) {
	profile := s.folder()
	// As a flag of chromedp's, the port would take the place of its pipe.
	_, front = s.launch(profile, chromedp.ModifyCmdFunc(func(browser *exec.Cmd) { browser.Args = append(browser.Args, "--remote-debugging-port=0") }))
	eventually(s.ctx, "the browser's port", func() (written bool) {
		lines, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, written = strings.Cut(string(lines), "\n")
		return written
	})
	return front, port
}

// peerCommand runs in a home of its own, so that none of the user's settings apply and nothing is left behind.
func peerCommand(ctx context.Context, home string, env []string, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = home
	command.Env = append([]string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH")}, env...)
	return command
}

// A peer reads a page as one whole snapshot.
type peer struct {
	ref              *regexp.Regexp
	snapshot         func() string
	clickAndSnapshot func(ref string) string
}

func (peer) during(work func()) { work() }

func (p peer) read() answer { return timeAnswer(p.snapshot) }

func (p peer) refs() *regexp.Regexp { return p.ref }

func (p peer) click(ref string) answer {
	return timeAnswer(func() string { return p.clickAndSnapshot(ref) })
}

func timeAnswer(call func() string) answer {
	began := time.Now()
	text := call()
	return answer{text, time.Since(began)}
}

func (s *stage) playwright(packages, name string, part role, options ...string) contender {
	front, port := s.launchWithPort()
	home := s.folder()
	args := append([]string{filepath.Join(packages, "@playwright/mcp/cli.js"), "--cdp-endpoint", "http://127.0.0.1:" + port}, options...)
	server := s.startMCP(peerCommand(s.ctx, home, nil, "node", args...))
	link := regexp.MustCompile(`\[Snapshot\]\((.+)\)`)
	return contender{name, part, front, peer{
		ref:      regexp.MustCompile(`\[ref=(\w+)\]`),
		snapshot: func() string { return server.tool("browser_snapshot", map[string]any{}) },
		// A click saves its snapshot in a file. Reading that is quicker than asking for another.
		clickAndSnapshot: func(ref string) string {
			result := server.tool("browser_click", map[string]any{"target": ref})
			saved := link.FindStringSubmatch(result)
			require(saved != nil, "%s's click names no snapshot: %.2000s", name, result)
			snapshot, err := os.ReadFile(filepath.Join(home, saved[1]))
			must(err)
			return result + string(snapshot)
		},
	}}
}

func (s *stage) devTools(packages string) contender {
	front, port := s.launchWithPort()
	server := s.startMCP(peerCommand(s.ctx, s.folder(), []string{"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1"}, "node",
		filepath.Join(packages, "chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js"),
		"--browserUrl", "http://127.0.0.1:"+port, "--no-usage-statistics", "--no-performance-crux"))
	const onlyPage = 1
	return contender{"DevTools MCP", mcpPeer, front, peer{
		ref:      regexp.MustCompile(`uid=(\w+)`),
		snapshot: func() string { return server.tool("take_snapshot", map[string]any{"pageId": onlyPage}) },
		clickAndSnapshot: func(ref string) string {
			return server.tool("click", map[string]any{"pageId": onlyPage, "uid": ref, "includeSnapshot": true})
		},
	}}
}

// agentBrowser runs the native program itself, as its launcher would add Node's start to every command.
func (s *stage) agentBrowser(packages string) contender {
	front, port := s.launchWithPort()
	home := s.folder()
	program := filepath.Join(packages, "agent-browser/bin/agent-browser-"+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	must(os.Chmod(program, 0o755))
	// The idle timeout ends its daemon if the benchmark is killed.
	env := []string{"AGENT_BROWSER_CDP=" + port, "AGENT_BROWSER_NO_VERSION_CHECK=1", "AGENT_BROWSER_IDLE_TIMEOUT_MS=300000"}
	command := func(ctx context.Context, args ...string) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, chromium.Timeout)
		defer cancel()
		return peerCommand(ctx, home, env, program, args...).CombinedOutput()
	}
	s.onClose(func() { _, _ = command(context.WithoutCancel(s.ctx), "close") })
	run := func(args ...string) string {
		output, err := command(s.ctx, args...)
		require(err == nil, "agent-browser %s: %w: %.2000s", args[0], err, output)
		return string(output)
	}
	return contender{"agent-browser", commandPeer, front, peer{
		ref:              regexp.MustCompile(`ref=(\w+)`),
		snapshot:         func() string { return run("snapshot") },
		clickAndSnapshot: func(ref string) string { return run("click", "@"+ref) + run("snapshot") },
	}}
}
