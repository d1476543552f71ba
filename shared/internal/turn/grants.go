package turn

import (
	"cmp"
	"fmt"

	"bobbin/shared/transcript"
)

// tellGrants gives the model the grants as a note, so that a change leaves the start of its requests as it was.
// A summary may have swallowed the last such note, so each one is followed by another.
func (d *decision) tellGrants() {
	var now uint32
	if d.Grants != "" {
		now = fingerprint(fmt.Sprint(d.State.Summary, d.Grants)) | 1
	}
	if now != d.State.GrantsTold && d.State.Draft == nil {
		d.add(transcript.Message{Role: transcript.RoleNote, Blocks: transcript.TextBlocks(cmp.Or(d.Grants, "Scripts can no longer fetch any URL."))})
		d.State.GrantsTold = now
	}
}
