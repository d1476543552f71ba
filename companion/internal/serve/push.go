package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// pusher tells the web apps that have asked for it, open or not, when a turn ends or needs an answer.
type pusher struct {
	dir auth.Dir
	// contact is how a push service could reach this host's owner.
	contact string
	log     *slog.Logger
	// replies holds the start of the last reply of each thread that is running.
	replies map[string]string
	// scripted holds the threads whose turn is only a run of a saved script.
	scripted map[string]bool
	// watched holds the saved scripts that have been seen to run.
	watched map[string]bool
	endings chan ending
	keying  sync.Mutex
}

// ending is what a notification is made of. Only the device can decrypt it.
type ending struct {
	Thread string `json:"thread"`
	Title  string `json:"title"`
	// Status is the thread's, or that of a saved script's run.
	Status string `json:"status"`
	Text   string `json:"text"`
}

func newPusher(dir auth.Dir, public string, log *slog.Logger) *pusher {
	return &pusher{
		dir: dir, contact: cmp.Or(public, "bobbin@localhost"), log: log,
		replies: map[string]string{}, scripted: map[string]bool{}, watched: map[string]bool{}, endings: make(chan ending, 64),
	}
}

const pushedBytes = 200

// notice takes the engine's events, which come one at a time.
func (p *pusher) notice(event api.Event) {
	reply, running := p.replies[event.Thread]
	if message := event.Message; message != nil && message.Run != nil {
		p.scripted[event.Thread] = true
	} else if event.Type == api.EventDeleted || (message != nil && message.Source != nil) {
		delete(p.scripted, event.Thread)
	}
	switch state := event.State; {
	case event.Run != nil:
		p.runChanged(event.Run)
	case running && event.Message != nil && event.Message.Role == transcript.RoleAssistant:
		p.replies[event.Thread] = strings.Clone(transcript.Clip(event.Message.Text(), pushedBytes))
	case event.Type == api.EventDeleted:
		delete(p.replies, event.Thread)
	case state == nil:
	case state.Status == api.StatusRunning:
		p.replies[event.Thread] = reply
	case running:
		delete(p.replies, event.Thread)
		p.turnEnded(event.Thread, state, reply)
	}
}

func (p *pusher) runChanged(run *api.ScriptRun) {
	if run.Status == api.RunRunning {
		p.watched[run.Script] = true
	}
	// No turn's end tells of a run that the host's own end cut off.
	if run.Status == api.RunFailed || run.Status == api.RunMissed || (run.Status == api.RunUnknown && !p.watched[run.Script]) {
		p.push(ending{run.Thread, transcript.Clip(run.Name, pushedBytes), string(run.Status), transcript.Clip(run.Text, pushedBytes)})
	}
}

func (p *pusher) turnEnded(thread string, state *api.Thread, reply string) {
	if reply = cmp.Or(state.Reason, reply); state.Question != nil {
		reply = state.Question.Text
	}
	// A push must show something, and neither a move nor a task's end is news.
	if state.Status == api.StatusMoved || (state.Parent != "" && !state.HoldsTask()) {
		return
	}
	// A run has an event of its own, which says whether it worked.
	if state.Status != api.StatusIdle || !p.scripted[thread] {
		p.push(ending{thread, transcript.Clip(state.Title, pushedBytes), string(state.Status), transcript.Clip(reply, pushedBytes)})
	}
}

func (p *pusher) push(ended ending) {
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

func (p *pusher) send(ctx context.Context, ended ending, to webpush.Subscription) (status int, _ error) {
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
