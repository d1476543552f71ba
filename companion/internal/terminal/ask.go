package terminal

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// ErrNobody means that there is no terminal to ask at.
var ErrNobody = errors.New("there is no terminal to ask at")

// User answers questions, and only at a terminal: what comes down a pipe may be anybody's text.
type User struct {
	keyboard *os.File
	lines    *bufio.Reader
	screen   *Stream
}

// NewUser asks on screen, and reads the answers from input.
func NewUser(input io.Reader, screen *Stream) *User {
	user := &User{screen: screen}
	if Is(input) && Is(screen.to) {
		user.keyboard, user.lines = input.(*os.File), bufio.NewReader(input)
	}
	return user
}

// Choose asks until it gets one of the choices, or the start of one. There is no default, which a stray key could pick.
func (u *User) Choose(ctx context.Context, question string, choices ...string) (string, error) {
	if u.keyboard != nil {
		// What was typed before the question was shown is no answer to it.
		u.lines.Reset(u.keyboard)
		if err := discardInput(u.keyboard.Fd()); err != nil {
			return "", err
		}
	}
	for {
		answer, err := u.Line(ctx, question+" ["+strings.Join(choices, "/")+"] ")
		if err != nil {
			return "", err
		}
		answer = strings.ToLower(strings.TrimSpace(answer))
		for _, choice := range choices {
			if answer != "" && strings.HasPrefix(choice, answer) {
				return choice, nil
			}
		}
	}
}

// Line asks for a line of text.
func (u *User) Line(ctx context.Context, prompt string) (string, error) {
	line, err := u.ask(ctx, prompt, func() (string, error) { return u.lines.ReadString('\n') })
	if err == nil {
		u.screen.midLine = false
	}
	return strings.TrimRight(line, "\r\n"), err
}

// Confirm asks for a yes or a no.
func (u *User) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := u.Choose(ctx, question, "yes", "no")
	return answer == "yes", err
}

// Secret asks for a line that is not shown.
func (u *User) Secret(ctx context.Context, question string) (string, error) {
	if u.keyboard == nil {
		return "", ErrNobody
	}
	keyboard := int(u.keyboard.Fd())
	before, err := term.GetState(keyboard)
	if err != nil {
		return "", err
	}
	// An interrupt would leave the echo off.
	defer func() { _ = term.Restore(keyboard, before) }()
	defer u.screen.EndLine()
	return u.ask(ctx, question+" ", func() (string, error) {
		secret, err := term.ReadPassword(keyboard)
		return string(secret), err
	})
}

func (u *User) ask(ctx context.Context, prompt string, read func() (string, error)) (string, error) {
	if u.keyboard == nil {
		return "", ErrNobody
	}
	u.screen.EndLine()
	u.screen.Print(Bold, prompt)
	answer, err := Await(ctx, read)
	if err != nil {
		u.screen.EndLine()
	}
	if errors.Is(err, io.EOF) {
		err = ErrNobody
	}
	return answer, err
}

// Await gives up on a read when ctx ends, as a read of the standard input cannot be cancelled.
func Await[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
