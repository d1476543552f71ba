// Command embed runs one turn of Bobbin's engine inside a Go program:
//
//	go run ./companion/examples/embed DIR http://localhost:11434 qwen3:8b "Write a haiku to haiku.txt"
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"bobbin/companion/native"
	"bobbin/shared/api"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("give a folder for the store, Ollama's URL, a model and a message")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3], os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir, url, model, text string) error {
	// The listener must not block or call the engine, so it only says that it is time to look.
	changed := make(chan struct{}, 1)
	host, err := native.Open(dir, func(event api.Event) {
		if event.Type == api.EventStatus && len(changed) == 0 {
			changed <- struct{}{}
		}
	})
	if err != nil {
		return err
	}
	defer host.Close()

	if _, err := api.ConnectionsPut.Call(ctx, host, api.Connection{ID: "local", Kind: api.KindOllama, BaseURL: url}); err != nil {
		return err
	}
	thread, err := api.ThreadsCreate.Call(ctx, host, api.CreateParams{Connection: "local", Model: model})
	if err == nil {
		thread, err = api.TurnSend.Call(ctx, host, api.SendParams{Thread: thread.ID, Text: text})
	}
	for err == nil && thread.Status == api.StatusRunning {
		<-changed
		thread, err = api.ThreadsGet.Call(ctx, host, api.ThreadRef{Thread: thread.ID})
	}
	if err != nil {
		return err
	} else if thread.Status != api.StatusIdle {
		return fmt.Errorf("the thread is %s. %s", thread.Status, thread.Reason)
	}
	page, err := api.MessagesList.Call(ctx, host, api.MessagesParams{Thread: thread.ID, Limit: 1})
	if err == nil {
		fmt.Printf("%q\n", page.Messages[0].Text())
	}
	return err
}
