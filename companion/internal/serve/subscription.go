package serve

import (
	"net/http"
	"net/url"

	webpush "github.com/SherClockHolmes/webpush-go"

	"bobbin/shared/api"
)

func sendPushKey(w http.ResponseWriter, _ *http.Request, c caller) error {
	keys, err := c.pusher.keys()
	if err != nil {
		return err
	}
	return reply(w, map[string]string{"key": keys.Public})
}

func subscribe(w http.ResponseWriter, r *http.Request, c caller) error {
	var to webpush.Subscription
	if err := readPairing(w, r, &to); err != nil {
		return err
	}
	if endpoint, err := url.Parse(to.Endpoint); err != nil || endpoint.Scheme != "https" || to.Keys.Auth == "" || to.Keys.P256dh == "" {
		return api.Errorf(api.Invalid, "A subscription needs an https:// endpoint, and its keys.")
	}
	if err := c.dir.Subscribe(c.token.ID, to); err != nil {
		return err
	}
	return reply(w, api.Empty{})
}

func unsubscribe(w http.ResponseWriter, _ *http.Request, c caller) error {
	if err := c.dir.Unsubscribe(c.token.ID); err != nil {
		return err
	}
	return reply(w, api.Empty{})
}
