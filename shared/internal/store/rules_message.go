package store

import (
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var roles = []transcript.Role{
	transcript.RoleUser, transcript.RoleAssistant, transcript.RoleTool, transcript.RoleSummary, transcript.RoleNote, transcript.RoleSetup,
}

// checkMessage holds one message to the limits, and to the form that its role has.
func checkMessage(m transcript.Message) error {
	calls := m.Calls()
	switch {
	case m.Role == transcript.RoleUser && len(m.Text()) > api.MaxPromptBytes:
		return api.Errorf(api.Limit, "message %d is longer than the limit of %d MiB", m.ID, api.MaxPromptBytes>>20)
	case m.Bytes() > api.MaxStepBytes:
		return api.Errorf(api.Limit, "message %d is longer than the limit of %d MiB", m.ID, api.MaxStepBytes>>20)
	case len(calls) > api.MaxCalls:
		return api.Errorf(api.Limit, "message %d has more than the limit of %d calls", m.ID, api.MaxCalls)
	case !slices.Contains(roles, m.Role):
		return broken("message %d has the unknown role %.40q", m.ID, m.Role)
	case !validTime(m.Time):
		return broken("message %d has an impossible time", m.ID)
	case !fitsRole(m, len(calls)):
		return broken("message %d does not have the form of its role, %s", m.ID, m.Role)
	}
	ids := make(map[string]bool, len(calls))
	for _, call := range calls {
		if ids[call.ID] {
			return broken("message %d has two calls with one id", m.ID)
		}
		ids[call.ID] = true
	}
	return nil
}

func fitsType(block transcript.Block) bool {
	if image := block.Image; image != nil && !fitsImage(*image) {
		return false
	}
	return (block.Call != nil) == (block.Type == transcript.BlockCall) &&
		(block.Result != nil) == (block.Type == transcript.BlockResult) &&
		(block.Image != nil) == (block.Type == transcript.BlockImage)
}

// fitsImage keeps any other media type out of the data URLs that images are sent and shown as.
func fitsImage(image transcript.Image) bool {
	const maxSide = 1 << 16
	return (image.MediaType == "image/png" || image.MediaType == "image/jpeg") &&
		len(image.Data) > 0 && min(image.Width, image.Height) >= 0 && max(image.Width, image.Height) <= maxSide
}

func fitsRole(m transcript.Message, calls int) bool {
	results := 0
	for _, block := range m.Blocks {
		if !fitsType(block) {
			return false
		}
		if block.Result != nil {
			results++
		}
	}
	reply := m.Role == transcript.RoleAssistant
	return m.Blocks != nil && results <= 1 &&
		(results == 1) == (m.Role == transcript.RoleTool) &&
		(m.Setup != nil) == (m.Role == transcript.RoleSetup) &&
		(m.Summary != nil) == (m.Role == transcript.RoleSummary) &&
		(calls == 0 || (reply && !m.Partial)) && (reply || !m.Partial)
}
