package engine

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"bobbin/shared/transcript"
)

// questionsKept is far more than a panel can be behind by.
const questionsKept = 64

// shownQuestion is what a question of a host's thread said, when this browser passed it on to its user.
type shownQuestion struct {
	id [sha256.Size]byte
	// words is zero once the id has stood for two questions.
	words wording
}

// wording is the digest of all that a question says.
type wording [sha256.Size]byte

func wordingOf(question transcript.Question) wording {
	question.ID = ""
	encoded, _ := json.Marshal(question) // A question holds nothing that JSON cannot.
	return sha256.Sum256(encoded)
}

// noteShown is told of each state of a host's thread before the user can see it.
func (r *remoteThreads) noteShown(thread string, question *transcript.Question) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.threads[thread]; known != nil {
		known.noteShown(question)
	}
}

func (t *remoteThread) noteShown(question *transcript.Question) {
	if question == nil {
		return
	}
	words := wordingOf(*question)
	if before := t.question(question.ID); before == nil {
		t.questions = append(t.questions[max(0, len(t.questions)+1-questionsKept):], shownQuestion{sha256.Sum256([]byte(question.ID)), words})
	} else if before.words != words {
		before.words = wording{}
	}
}

func (t *remoteThread) question(id string) *shownQuestion {
	digest := sha256.Sum256([]byte(id))
	if at := slices.IndexFunc(t.questions, func(shown shownQuestion) bool { return shown.id == digest }); at >= 0 {
		return &t.questions[at]
	}
	return nil
}

// wordingShown is zero unless the user can have seen only one question under the id.
func (r *remoteThreads) wordingShown(thread, id string) wording {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.threads[thread]; known != nil && known.question(id) != nil {
		return known.question(id).words
	}
	return wording{}
}
