package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// pusher tells the web apps that have asked for it, open or not, when a turn ends or needs an answer.
type pusher struct {
	dir auth.Dir
	// contact is how a push service could reach this host's owner.
	contact string
	log     *slog.Logger
	endings chan api.Ending
	keying  sync.Mutex
}

func newPusher(dir auth.Dir, public string, log *slog.Logger) *pusher {
	return &pusher{dir: dir, contact: cmp.Or(public, "bobbin@localhost"), log: log, endings: make(chan api.Ending, 64)}
}

// push queues an ending, which only the devices can decrypt.
func (p *pusher) push(ended api.Ending) {
	select {
	case p.endings <- ended:
	default: // A slow push service must not hold up a turn.
	}
}

func (p *pusher) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case ended := <-p.endings:
			for token, to := range p.dir.Subscriptions() {
				if status, err := p.send(ctx, ended, to); status == http.StatusNotFound || status == http.StatusGone {
					_ = p.dir.Unsubscribe(token) // The next push tries again.
				} else if err != nil || status >= http.StatusMultipleChoices {
					// The error would quote the endpoint, which is a secret.
					p.log.Warn("A notification could not be pushed.", "token", token, "status", status)
				}
			}
		}
	}
}

func (p *pusher) send(ctx context.Context, ended api.Ending, to webpush.Subscription) (status int, _ error) {
	keys, err := p.keys()
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	message, _ := json.Marshal(ended) // It holds only strings.
	response, err := webpush.SendNotificationWithContext(ctx, message, &to, &webpush.Options{
		Subscriber: p.contact, VAPIDPublicKey: keys.Public, VAPIDPrivateKey: keys.Private, TTL: int((24 * time.Hour).Seconds()), Urgency: webpush.UrgencyHigh,
	})
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func (p *pusher) keys() (auth.PushKeys, error) {
	p.keying.Lock()
	defer p.keying.Unlock()
	return p.dir.PushKeys()
}
