package mcpclient

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"bobbin/shared/api"
)

const signInLimit = 10 * time.Minute

// grant is what a sign-in leaves.
type grant struct {
	Config oauth2.Config `json:"config"`
	Token  oauth2.Token  `json:"token"`
}

// signIn is the SDK's flow, which waits between its two API calls.
type signIn struct {
	page   chan string
	answer chan url.Values
	cancel func()
	// err is set once done is closed.
	done chan struct{}
	err  error
}

// authClient follows only the redirects of metadata, as others could take a code or a token elsewhere.
func (c *Client) authClient() *http.Client {
	return &http.Client{Transport: c.web, Timeout: 30 * time.Second, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if before[0].Method != http.MethodGet || len(before) > 5 || next.URL.Scheme != before[0].URL.Scheme {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// renew replaces an access token that was refused, and reports whether there is a new one.
func (c *Client) renew(ctx context.Context, key, refused string) bool {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	saved, err := c.read(key)
	if err != nil || saved.Grant == nil {
		return false
	} else if saved.Grant.Token.AccessToken != refused {
		return true
	}
	// Were it cut off, the next refresh token would be lost.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, c.authClient())
	token, err := saved.Grant.Config.TokenSource(ctx, &oauth2.Token{RefreshToken: saved.Grant.Token.RefreshToken}).Token()
	return err == nil && c.edit(key, func(now *record) { now.Grant = &grant{Config: saved.Grant.Config, Token: *token} }) == nil
}

// SignIn answers mcp.signIn.
func (c *Client) SignIn(ctx context.Context, core api.Caller, params api.MCPSignInParams) (api.MCPSignIn, error) {
	server, err := api.MCPRefresh.Call(ctx, core, api.MCPRef{Server: params.Server})
	if err != nil {
		return api.MCPSignIn{}, err
	}
	saved, err := c.read(server.Key)
	if err != nil || saved.URL == "" {
		return api.MCPSignIn{}, api.Errorf(api.Conflict, "%q has no URL to sign in to. Add it again, with its token.", server.Name)
	}
	waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), signInLimit)
	flow := &signIn{page: make(chan string, 1), answer: make(chan url.Values, 1), cancel: cancel, done: make(chan struct{})}
	if earlier, found := c.signIns.Swap(server.Key, flow); found {
		earlier.(*signIn).cancel() //nolint:forcetypeassert // It holds nothing else.
	}
	go func() {
		defer cancel()
		defer close(flow.done)
		if err := c.authorize(waiting, server.Key, saved, params.Redirect, flow); err != nil {
			cause, _, _ := strings.Cut(c.vault.Blanker(saved.secrets())(err.Error()), ": <") // What follows is a page of HTML.
			flow.err = api.Errorf(api.Unauthorized, "Signing in to %q failed: %.400s.", server.Name, strings.Join(strings.Fields(cause), " "))
		}
	}()
	select {
	case page := <-flow.page:
		return api.MCPSignIn{Server: server.Name, URL: page}, nil
	case <-flow.done:
		return api.MCPSignIn{}, flow.err
	case <-ctx.Done():
		cancel()
		return api.MCPSignIn{}, ctx.Err()
	}
}

func (c *Client) authorize(ctx context.Context, key string, saved record, redirect string, flow *signIn) error {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, AuthorizationCodeFetcher: flow.fetch, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: c.authClient(),
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Bobbin", RedirectURIs: []string{redirect}, GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
		// A sign-in for one more scope keeps those that were granted.
		ScopeFilter: func(wanted []string) []string {
			return slices.Compact(slices.Sorted(slices.Values(slices.Concat(wanted, cmp.Or(saved.Grant, &grant{}).Config.Scopes))))
		},
		NewTokenSource: func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), c.edit(key, func(now *record) { now.Grant = &grant{Config: *config, Token: *token} })
		},
	}
	if saved.ClientID != "" {
		if config.PreregisteredClient = (&oauthex.ClientCredentials{ClientID: saved.ClientID}); saved.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: saved.ClientSecret}
		}
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	refused, err := http.NewRequestWithContext(ctx, http.MethodPost, saved.URL, nil)
	if err != nil {
		return err
	}
	return handler.Authorize(ctx, refused, &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": saved.Challenge}, Body: http.NoBody})
}

func (f *signIn) fetch(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	f.page <- args.URL
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case answer := <-f.answer:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("access was not granted (%s)", cmp.Or(answer.Get("error"), "no code came"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}

// FinishSignIn answers mcp.finishSignIn.
func (c *Client) FinishSignIn(ctx context.Context, core api.Caller, ended api.MCPSignIn) (api.MCPServer, error) {
	list, err := api.MCPList.Call(ctx, core, api.Empty{})
	if err != nil {
		return api.MCPServer{}, err
	}
	var pending any
	if at := slices.IndexFunc(list.Servers, func(each api.MCPServer) bool { return each.Name == ended.Server }); at >= 0 {
		pending, _ = c.signIns.LoadAndDelete(list.Servers[at].Key)
	}
	flow, found := pending.(*signIn)
	if !found {
		return api.MCPServer{}, api.Errorf(api.Conflict, "No sign-in to %.80q is under way. Start again.", ended.Server)
	}
	address, _ := url.Parse(ended.URL)
	flow.answer <- cmp.Or(address, &url.URL{}).Query()
	if <-flow.done; flow.err != nil {
		return api.MCPServer{}, flow.err
	}
	return api.MCPRefresh.Call(ctx, core, api.MCPRef{Server: ended.Server})
}
