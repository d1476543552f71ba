// Package serve is the host: API v1 over HTTP, for those who have paired with it.
package serve

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"bobbin/companion/internal/auth"
	"bobbin/companion/native"
	"bobbin/shared/api"
)

// Options says what to serve, and where.
type Options struct {
	Dir      string
	Listener net.Listener
	// PublicOrigin is the HTTPS origin of the user's own proxy, if there is one.
	PublicOrigin string
	// ExtensionID is the one extension that may call. It is the constant of that name by default.
	ExtensionID string
	Access      Access
	Log         *slog.Logger
	// Ready is called once the engine is open.
	Ready func()
}

type server struct {
	engine api.Caller
	dir    auth.Dir
	owners *auth.Owners
	hub    *hub
	log    *slog.Logger
	// running lets in the commands of the same user.
	running auth.Running
	// public is the proxy's origin, or empty.
	public    string
	extension string
	address   net.Addr
	access    *accessCheck
	// cookie is named after the port, since a browser keeps one set of cookies for them all.
	cookie   string
	pusher   *pusher
	consents auth.Consents
	// badCodes and badTokens are shared by all callers, since a proxy makes them look alike.
	badCodes, badTokens *rate.Limiter

	redeeming sync.Mutex

	transfers transferOwners
	// connectionChanges keeps a connection's owner from changing between a check and its call.
	connectionChanges sync.Mutex
	// arrivals keeps two browsers from claiming one thread.
	arrivals sync.Mutex
}

const (
	// stall is how long a peer may neither send nor take a byte.
	stall = time.Minute
	// drainTime is how long calls under way may take to end at a shutdown.
	drainTime = 10 * time.Second
)

// Run serves until ctx ends, and then closes the engine.
func Run(ctx context.Context, options Options) (err error) {
	s := &server{
		dir: auth.Dir(options.Dir), log: options.Log, address: options.Listener.Addr(),
		badCodes: rate.NewLimiter(rate.Every(10*time.Second), 10), badTokens: rate.NewLimiter(rate.Every(time.Second), 30),
	}
	if strings.TrimSpace(options.PublicOrigin) != "" {
		if s.public, err = httpsOrigin("public origin", options.PublicOrigin); err != nil {
			return err
		}
	}
	if s.extension, err = extensionID(options.ExtensionID); err != nil {
		return err
	}
	if s.access, err = newAccessCheck(ctx, options.Access, s.public, s.log); err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(options.Listener.Addr().String())
	s.cookie, s.pusher = "bobbin-"+port, newPusher(s.dir, s.public, s.log)
	if s.owners, err = s.dir.OpenOwners(); err != nil {
		return err
	}
	s.hub = newHub(ctx, s.owners)
	engine, err := native.OpenPaired(options.Dir, s.publish, s.hub)
	if err != nil {
		return err
	}
	s.engine, s.running = engine, auth.NewRunning(LocalURL(options.Listener.Addr()))
	withdraw, err := s.dir.Announce(s.running)
	if err != nil {
		return errors.Join(err, engine.Close())
	}
	web := &http.Server{
		Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * stall, MaxHeaderBytes: 32 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(options.Listener) }()
	go s.pusher.run(ctx)
	options.Ready()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if web.Shutdown(drain) != nil {
		_ = web.Close()
	}
	return errors.Join(err, withdraw(), engine.Close())
}

func (s *server) publish(event api.Event) {
	s.hub.publish(event)
	if event.Ending != nil {
		s.pusher.push(*event.Ending)
	}
}

func (s *server) handler() http.Handler {
	routes := http.NewServeMux()
	open := func(pattern string, route route) { routes.Handle(pattern, route) }
	paired := func(pattern string, route pairedRoute) { routes.Handle(pattern, s.withToken(route)) }

	open("GET /health", func(w http.ResponseWriter, _ *http.Request) error { return reply(w, map[string]any{"api": 1}) })
	open("POST /pair", s.pair)
	open("GET /connect", s.askConsent)
	open("POST /connect", s.takeConsent)
	open("POST /connect/token", s.exchangeConsent)
	open("POST /session", s.signIn)

	paired("DELETE /session", inSession(signOut))
	paired("GET /session/push", inSession(sendPushKey))
	paired("PUT /session/push", inSession(subscribe))
	paired("DELETE /session/push", inSession(unsubscribe))

	paired("POST /v1/{method}", callMethod)
	paired("GET /v1/events", s.streamEvents)
	paired("GET /v1/openapi.json", sendOpenAPI)
	paired("GET /v1/threads/{thread}/files/{path...}", sendFile)
	paired("PUT /v1/threads/{thread}/files/{path...}", takeFile)
	paired("GET /v1/threads/{thread}/tar", sendTar)
	paired("GET /v1/threads/{thread}/bundle", sendBundle)
	paired("POST /v1/bundles", takeBundle)
	paired("/", func(_ http.ResponseWriter, r *http.Request, _ caller) error {
		return api.Errorf(api.NotFound, "There is no route %s %.100q. /v1/openapi.json lists them.", r.Method, r.URL.Path)
	})
	return s.logged(s.fromOwnOrigin(withApp(routes)))
}
