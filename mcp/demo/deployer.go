package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const rolloutForm = `{"type":"object","properties":{
	"strategy":{"type":"string","title":"Strategy","default":"rolling","oneOf":[
		{"const":"rolling","title":"Rolling"},{"const":"blue-green","title":"Blue-green"},{"const":"at-once","title":"All at once"}]},
	"replicas":{"type":"integer","title":"Replicas","minimum":1,"maximum":9,"default":2},
	"notify":{"type":"string","format":"email","title":"Notify","description":"Who hears when it is done"},
	"rollback":{"type":"boolean","title":"Roll back on failure","default":true}},
	"required":["strategy","replicas"]}`

type deployer struct {
	pace time.Duration
	// visits maps each approval page to a channel that closes when it has been opened.
	visits sync.Map
}

func newDeployer(pace time.Duration) *mcp.Server {
	d := &deployer{pace: pace}
	server := newServer(Deployer, "Deploying replaces the live stack. Review the template first.")
	addTemplateTool(server, &mcp.Tool{
		Name: "deploy", Description: "Replace the live stack with a template. In the demo, nothing is really deployed.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true)},
	}, d.deploy)
	addTemplateTool(server, &mcp.Tool{
		Name: "approve_budget", Description: "Have the user approve a template's budget on a web page.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)},
	}, d.approveBudget)
	return server
}

// answerTo returns the user's answer, or nil on the first round of a call.
func answerTo(request *mcp.CallToolRequest) *mcp.ElicitResult {
	answer, _ := request.Params.InputResponses["question"].(*mcp.ElicitResult)
	return answer
}

func ask(question *mcp.ElicitParams, state string) *mcp.CallToolResult {
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"question": question}, RequestState: state}
}

func (d *deployer) deploy(ctx context.Context, request *mcp.CallToolRequest, t template) (*mcp.CallToolResult, error) {
	answer := answerTo(request)
	switch {
	case answer == nil:
		return ask(&mcp.ElicitParams{Mode: "form", Message: "How should " + t.name + " roll out?", RequestedSchema: json.RawMessage(rolloutForm)}, ""), nil
	case answer.Action != "accept":
		return failure("The rollout form was not accepted, so nothing was deployed."), nil
	}
	err := work(ctx, request, d.pace, []string{"planning", "creating subnets", "switching traffic"})
	return text("Deployed %s to %s (%v, %v replicas).", t.name, t.Region, answer.Content["strategy"], answer.Content["replicas"]), err
}

func (d *deployer) approveBudget(ctx context.Context, request *mcp.CallToolRequest, t template) (*mcp.CallToolResult, error) {
	answer := answerTo(request)
	if answer == nil {
		page, err := d.servePage(ctx, t)
		return ask(&mcp.ElicitParams{Mode: "url", Message: "Approve the budget of " + t.name + " in your browser.", URL: page, ElicitationID: page}, page), err
	}
	waiting, _ := d.visits.Load(request.Params.RequestState)
	visited, known := waiting.(chan struct{})
	if answer.Action != "accept" || !known {
		return failure("The page was not opened, so the budget is not approved."), nil
	}
	if err := work(ctx, request, 0, []string{"waiting for " + request.Params.RequestState}); err != nil {
		return nil, err
	}
	select {
	case <-visited:
		return text("The budget of %s is approved.", t.name), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// servePage serves an approval page on loopback, for as long as the server lives.
func (d *deployer) servePage(ctx context.Context, t template) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	path, visited := "/budget/"+rand.Text(), make(chan struct{})
	visit := sync.OnceFunc(func() { close(visited) })
	pages := http.NewServeMux()
	pages.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "The budget of %s is approved. You can go back to patchbay.\n", t.name)
		visit()
	})
	go func() { _ = http.Serve(listener, pages) }()
	page := "http://" + listener.Addr().String() + path
	d.visits.Store(page, visited)
	return page, nil
}
