package mcpserver

import (
	"context"
	"fmt"
	"slices"

	"bobbin/companion/internal/auth"
	"bobbin/companion/internal/reach"
	"bobbin/shared/api"
)

// HostOf asks through the host of a folder. It looks for that at each request, so the host can start later, or again.
func HostOf(dir string) Ask {
	return func(ctx context.Context, request api.AgentRequest) (answer api.AgentAnswer, err error) {
		if len(request.Input) > api.MaxPromptBytes {
			return answer, NotSentError(fmt.Sprintf("The input is longer than %d MiB.", api.MaxPromptBytes>>20))
		}
		host, found := reach.Served(dir)
		if !found {
			return answer, NotSentError(fmt.Sprintf("No Bobbin host is running on %s. Ask the user to start `bobbin serve`, and to leave it running.", dir))
		}
		defer host.Close()
		// A token that cannot be read may be a browser's.
		if tokens, err := auth.Dir(dir).Tokens(); err == nil && !slices.ContainsFunc(tokens, mayBeABrowsers) {
			return answer, NotSentError("No browser is paired with the host. Ask the user to press Connect in Bobbin's Settings, under Your computer.")
		}
		return api.AgentsAsk.Call(ctx, host, request)
	}
}

func mayBeABrowsers(token auth.Token) bool { return !token.Web && token.Scope.Covers(api.ScopeBrowser) }
