package mcp

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

const maxDetailBytes = 600

func faultOf(err error) port.MCPFault {
	if known, is := errors.AsType[*port.MCPError](err); is {
		return known.Fault
	}
	return ""
}

// trouble words an error to follow a server's name.
func trouble(err error, inCall bool) string {
	if limit, is := errors.AsType[slowError](err); is {
		return fmt.Sprintf("did not answer within %.0f s", time.Duration(limit).Seconds())
	}
	detail := strings.TrimSuffix(transcript.Clip(plaintext.OneLine(err.Error()), maxDetailBytes), ".")
	switch faultOf(err) {
	case port.MCPLocked:
		return "cannot be used until the vault is unlocked"
	case port.MCPUnauthorized:
		return fmt.Sprintf("needs a sign-in or a valid token (%s)", detail)
	case port.MCPRefused:
		if !inCall && (strings.HasPrefix(detail, "HTTP 404") || strings.HasPrefix(detail, "HTTP 405")) {
			return fmt.Sprintf("refused the request (%s). Its URL may be wrong, or for the old SSE transport: the one for Streamable HTTP usually ends in /mcp", detail)
		}
		return fmt.Sprintf("refused the request (%s)", detail)
	case port.MCPAnswered:
		return fmt.Sprintf("answered with an error (%s)", detail)
	case port.MCPOversized:
		return fmt.Sprintf("sent an answer over the limit of %d MiB", api.MaxMCPResultBytes>>20)
	case port.MCPMalformed:
		return fmt.Sprintf("sent a malformed answer (%s)", detail)
	}
	if _, own := errors.AsType[*api.Error](err); own {
		return fmt.Sprintf("could not be used (%s)", detail)
	} else if inCall {
		return fmt.Sprintf("failed during the call (%s)", detail)
	}
	return fmt.Sprintf("could not be reached (%s)", detail)
}
