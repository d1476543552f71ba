package browser

import (
	"encoding/json"
	"errors"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Eval evaluates JavaScript in a page, awaits it, and decodes its value as JSON.
// Undefined is T's zero value.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	value, err := evaluate[T](p, expression)
	if err != nil {
		p.t.Fatalf("Evaluate %.300s: %v", expression, err)
	}
	return value
}

// Run evaluates JavaScript for its effect, and awaits it.
func (p *Page) Run(script string) {
	p.t.Helper()
	Eval[any](p, script)
}

// WaitFor waits until a JavaScript expression, or the promise that it gives, is truthy.
func (p *Page) WaitFor(expression string) {
	p.t.Helper()
	Eventually(p.t, expression, func() error {
		holds, err := evaluate[bool](p, "Promise.resolve("+expression+").then(Boolean)")
		if err == nil && !holds {
			return errors.New("it is false")
		}
		return err
	})
}

// Literal is a value as JavaScript source.
func Literal(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func evaluate[T any](p *Page, expression string) (T, error) {
	answer, err := try(p, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true), ReturnByValue: new(true)})
	return decode[T](answer.Result, answer.ExceptionDetails, err)
}

func callOn[T any](p *Page, object runtime.RemoteObjectID, function string) (T, error) {
	answer, err := try(p, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID: object, FunctionDeclaration: function, AwaitPromise: new(true), ReturnByValue: new(true),
	})
	return decode[T](answer.Result, answer.ExceptionDetails, err)
}

func decode[T any](result *runtime.RemoteObject, exception *runtime.ExceptionDetails, err error) (T, error) {
	var value T
	switch {
	case err != nil:
	case exception != nil:
		err = &chromedp.ExceptionError{ExceptionDetails: exception}
	case len(result.Value) > 0:
		err = json.Unmarshal(result.Value, &value)
	}
	return value, err
}
