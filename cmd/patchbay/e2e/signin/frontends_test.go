package signin

import (
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
	"github.com/patchbay-mcp/patchbay/mcp/oauth/oauthtest"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
)

const authenticate, hello = "mcp__docs__authenticate", "mcp__docs__hello"

func withModel(t *testing.T, home *e2e.Home, replies ...llmtest.Reply) *llmtest.Server {
	endpoint := llmtest.New(t, llmtest.Replies(replies...))
	home.Env = append(home.Env, endpoint.Env(model.APIChat)...)
	return endpoint
}

func TestModelSignsInFromTheWorkbench(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{})
	endpoint := withModel(t, home, llmtest.Call(authenticate, `{}`), llmtest.Call(hello, `{}`), llmtest.Reply{Text: "It greets you."})
	term := screen.Start(t, home.Command("--allowed-tools", hello), 140, 40)
	term.See("! docs")
	term.Type("greet me", screen.Enter)
	term.Asked("authenticate")
	wantCount(t, provider, "authorize", 0)
	term.Type("y")
	term.See("It greets you.", "● docs")
	term.Quit()

	wantCount(t, provider, "authorize", 1)
	requests := endpoint.Requests()
	if first := requests[0]; !first.Offers(authenticate) || first.Offers(hello) {
		t.Errorf("before the sign-in the model had %v", first.ToolNames())
	}
	if second := requests[1]; second.Offers(authenticate) || !second.Offers(hello) {
		t.Errorf("after the sign-in the model had %v", second.ToolNames())
	}
	if got := requests[2].Last().Text; got != "hello" {
		t.Errorf("the call gave %q", got)
	}
	wantHello(t, home)
}

func TestModelOpensNoBrowserWithNobodyThere(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{})
	endpoint := withModel(t, home, llmtest.Call(authenticate, `{}`), llmtest.Reply{Text: "Please sign in."})
	home.MustRun("-p", "greet me", "--permission-mode", "bypass_permissions")
	wantCount(t, provider, "authorize", 0)
	if got := endpoint.Requests()[1].Last().Text; !strings.Contains(got, "patchbay mcp auth docs") {
		t.Errorf("the model was told %q", got)
	}
}

func TestSignInAndOutInServers(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{})
	withModel(t, home)
	term := screen.Start(t, home.Command(), 140, 40)
	term.See("! docs")
	term.Type(screen.Alt('4'))
	term.Gone("Conversation")
	wantCount(t, provider, "authorize", 0)
	term.Type("s")
	term.See("● docs")
	wantHello(t, home)
	term.Type("S")
	term.Gone("● docs")
	term.Quit()
	wantCount(t, provider, "authorize", 1)
	wantSignInNeeded(t, home, "patchbay mcp auth docs")
}
