package a2a_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
	"github.com/patchbay-mcp/patchbay/ui/a2a"
)

const (
	cardPath = "/.well-known/agent-card.json"
	hello    = `{"message":{"messageId":"m","role":"ROLE_USER","parts":[{"text":"hello"}]}}`
)

func TestCardIsPublicAndTellsNothing(t *testing.T) {
	r := newRig(t)
	r.host.Connect("payroll")
	status, header, card := r.start().request("GET", cardPath, nil, "Authorization", "")
	equal(t, status, http.StatusOK)
	inOrder(t, card, r.url, "JSONRPC", "HTTP+JSON", `"streaming":true`, `"scheme":"Bearer"`, `"version":"1.2.3"`)
	lacks(t, card, "payroll", token)
	inOrder(t, header.Get("Cache-Control"), "max-age")
	status, _, _ = r.request("GET", cardPath, nil, "If-None-Match", header.Get("ETag"))
	equal(t, status, http.StatusNotModified)
}

func TestEverythingElseNeedsTheToken(t *testing.T) {
	r := newRig(t).start()
	for _, route := range []string{"POST /", "POST /message:send", "POST /message:stream", "GET /tasks", "GET /tasks/x", "POST " + cardPath, "GET /other"} {
		method, path, _ := strings.Cut(route, " ")
		for _, authorization := range []string{"", "Bearer", "Bearer " + token[1:], "Bearer " + token + "x", "Basic " + token, token} {
			status, header, _ := r.request(method, path, strings.NewReader(hello), "Authorization", authorization)
			equal(t, status, http.StatusUnauthorized)
			inOrder(t, header.Get("WWW-Authenticate"), "Bearer")
		}
	}
	equal(t, len(r.llm.Requests()), 0)
	status, _, _ := r.request("GET", "/tasks", nil, "Authorization", "bearer "+token)
	equal(t, status, http.StatusOK)
}

func TestBodyLimit(t *testing.T) {
	r := newRig(t)
	r.limits.BodyBytes = int64(len(hello))
	r.start()
	for body, want := range map[string]int{hello: http.StatusOK, hello + " ": http.StatusRequestEntityTooLarge} {
		for _, reader := range []io.Reader{strings.NewReader(body), io.MultiReader(strings.NewReader(body))} { // with a length, and chunked
			status, _, _ := r.request("POST", "/message:send", reader)
			equal(t, status, want)
		}
	}
}

func TestBadRequests(t *testing.T) {
	r := newRig(t).start()
	for _, c := range []struct{ method, params, want string }{
		{"SendMessage", `{}`, "-32602"},
		{"SendMessage", `{"message":{"role":"ROLE_USER","parts":[{"text":"x"}]}}`, "messageId"},
		{"SendMessage", `{"message":{"messageId":"m","role":"ROLE_AGENT","parts":[{"text":"x"}]}}`, "role"},
		{"SendMessage", `{"message":{"messageId":"m","role":"ROLE_USER","parts":[]}}`, "parts"},
		{"SendStreamingMessage", `{"message":{"messageId":"m","role":"ROLE_USER","parts":[null]}}`, "parts"},
		{"SendMessage", `{"configuration":{"taskPushNotificationConfig":{"url":"https://example.com"}},` + hello[1:], "-32003"},
		{"CreateTaskPushNotificationConfig", `{"taskId":"x"}`, "-32003"},
		{"GetExtendedAgentCard", `{}`, "-32004"},
		{"ListTasks", `{"status":"TASK_STATE_RUNNING"}`, "-32602"},
		{"GetTask", `{}`, "-32602"},
		{"GetTask", `{"id":"x"}`, "-32001"},
		{"SubscribeToTask", `{"id":"x"}`, "-32001"},
		{"message/send", hello, "-32601"},
	} {
		_, _, response := r.request("POST", "/", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+c.method+`","params":`+c.params+`}`))
		inOrder(t, response, `"error"`, c.want)
	}
	equal(t, len(r.llm.Requests()), 0)

	_, _, listed := r.request("POST", "/", strings.NewReader(`{"jsonrpc":"2.0","id":"a","method":"ListTasks"}`))
	inOrder(t, listed, `"id":"a","result":{"tasks":[]`)
	for route, want := range map[string]int{
		"GET /tasks?status=running": 400, "GET /tasks?status=TASK_STATE_UNSPECIFIED": 200, "POST /tasks/x:subscribe": 404, "POST /message:stream": 400,
	} {
		method, path, _ := strings.Cut(route, " ")
		status, _, _ := r.request(method, path, strings.NewReader("{}"), "Accept", "text/event-stream")
		equal(t, status, want)
	}
	_, _, echoed := r.request("POST", "/message:stream", strings.NewReader(strings.Replace(hello, "hello", "\u202e", 1)))
	inOrder(t, echoed, `"text":"\u202e"`, "COMPLETED")

	for version, want := range map[string]int{"": 400, "0.3": 400, "1.1": 400, "1.0": 200, "1.0.1": 200} {
		status, _, _ := r.request("GET", "/tasks", nil, "A2A-Version", version)
		equal(t, status, want)
	}
}

func TestListensOnLoopbackOnly(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "127.0.0.1"} {
		equal(t, model.FaultOf(refusal(a2a.Listen(address))), model.FaultUsage)
	}
	taken := strings.TrimPrefix(newRig(t).start().url, "http://")
	inOrder(t, refusal(a2a.Listen(taken)).Error(), "choose another port")
}

func TestDataReachesTheModelAsWritten(t *testing.T) {
	const message = `{"message":{"messageId":"m","role":"ROLE_USER","parts":[{"text":"see"},{"data":{"z": 9007199254740993, "a": 1.10}}]}}`
	for path, body := range map[string]string{
		"/message:send": message, "/": `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":` + message + `}`,
	} {
		r := newRig(t, modeltest.Say("Seen.")).start()
		_, _, response := r.request("POST", path, strings.NewReader(body))
		inOrder(t, response, "COMPLETED")
		inOrder(t, r.heard(), `{"z":9007199254740993,"a":1.10}`)
	}
}
