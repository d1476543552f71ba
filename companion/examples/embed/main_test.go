package main

import (
	"context"
	"log"
	"net/http/httptest"
	"os"

	"bobbin/internal/modelserver"
	"bobbin/shared/enginetest"
)

func Example() {
	model := httptest.NewServer(modelserver.Handler(enginetest.NewModel(enginetest.Sequence(
		enginetest.Call("write", map[string]string{"path": "haiku.txt", "content": "An old pond"}), enginetest.Say("It is written."),
	))))
	defer model.Close()
	dir, err := os.MkdirTemp("", "bobbin-example-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = run(context.Background(), dir, model.URL, enginetest.ModelName, "Write a haiku.")
	}
	if err != nil {
		log.Print(err)
	}
	// Output: "It is written."
}
