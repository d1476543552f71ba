package tools

import (
	"cmp"

	"bobbin/shared/api"
)

const maxClicks = 3

type clickStep struct {
	Do     string `json:"do"`
	Ref    string `json:"ref"`
	Button string `json:"button,omitempty"`
	Count  int    `json:"count,omitempty"`
}

func (s *clickStep) clean() error {
	if s.Count < 0 || s.Count > maxClicks {
		return api.Errorf(api.Invalid, `the field "count" must be from 1 to %d, where 2 is a double click`, maxClicks)
	}
	return cmp.Or(cleanRef(&s.Ref), checkChoice("button", s.Button, "left", "right", "middle"))
}
