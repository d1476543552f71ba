package tools

import "bobbin/shared/api"

const maxTypedBytes = 256 << 10

type typeStep struct {
	Do     string `json:"do"`
	Ref    string `json:"ref"`
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty"`
}

func (s *typeStep) clean() error {
	if len(s.Text) > maxTypedBytes {
		return api.Errorf(api.Invalid, "the text is longer than %d KiB, the most that can be typed", maxTypedBytes>>10)
	}
	return cleanRef(&s.Ref)
}
