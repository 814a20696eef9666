package llmtest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
)

const (
	toolSchema = `{"type":"object","properties":{"x":{"type":"array","items":{}}}}`
	chatTool   = `{"type":"function","function":{"name":"tool","parameters":` + toolSchema + `}}`
)

var goodBodies = map[model.API]string{
	model.APIChat: `{"stream":true,"model":"m","tools":[` + chatTool + `],"messages":[{"role":"user","content":"hi"},
		{"role":"assistant","tool_calls":[{"id":"one","type":"function","function":{"name":"f","arguments":"{}"}}]},
		{"role":"tool","content":"ok","tool_call_id":"one"}]}`,
	model.APIResponses: `{"stream":true,"model":"m","tools":[{"type":"function","name":"tool","strict":false,"parameters":` + toolSchema + `}],
		"input":[{"type":"message","role":"user","content":"hi"},{"type":"function_call","call_id":"one","name":"f","arguments":"{}"},
		{"type":"function_call_output","output":"ok","call_id":"one"}]}`,
	model.APIMessages: `{"stream":true,"model":"m","max_tokens":1,"tools":[{"name":"tool","input_schema":` + toolSchema + `}],
		"messages":[{"role":"user","content":"hi"},{"role":"assistant","content":[{"type":"tool_use","id":"one","name":"f","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","content":"ok","tool_use_id":"one"}]}]}`,
}

func TestEachBrokenRuleIsCaught(t *testing.T) {
	for api, body := range goodBodies {
		if request, err := llmtest.Parse(api, []byte(body)); err != nil || !request.Offers("tool") || request.Last().Text != "ok" {
			t.Fatalf("%s: got %+v, %v", api, request, err)
		}
		for _, c := range [][3]string{
			{`"stream"`, `"streams"`, "unknown field"},
			{`"name":"tool"`, `"name":"a.b"`, "illegal"},
			{`"name":"tool"`, `"name":"` + strings.Repeat("a", 65) + `"`, "illegal"},
			{`"name":"f"`, `"name":""`, "illegal"},
			{`"one"`, `"` + strings.Repeat("a", 65) + `"`, "illegal"},
			{`"one"}`, `"two"}`, "no call awaits"},
			{`"hi"`, `" "`, "empty"},
			{`"ok"`, `""`, "empty"},
			{`,"items":{}`, ``, "no items"},
			{`"items":{}`, `"items":{"$ref":"#/$defs/a"}`, "not there"},
			{`"items":{}`, `"items":{"type":"object"}`, "no properties"},
			{`"items":{}`, `"items":{"type":"int"}`, "has the type"},
			{`"items":{}`, `"items":{"exclusiveMinimum":true}`, "cannot unmarshal"},
			{`"type":"object"`, `"type":"object","anyOf":[{}]`, "the root has"},
			{`"type":"object"`, `"type":"object","required":["y"]`, "requires"},
			{`{"x":`, `{"$x":`, "property key"},
		} {
			if _, err := llmtest.Parse(api, []byte(strings.Replace(body, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
				t.Errorf("%s with %s: got %v, want %q", api, c[1], err, c[2])
			}
		}
	}
}

func TestACallNeedsItsResult(t *testing.T) {
	body := strings.Replace(goodBodies[model.APIChat], `{"role":"tool"`, `{"role":"user"`, 1)
	if _, err := llmtest.Parse(model.APIChat, []byte(body)); err == nil || !strings.Contains(err.Error(), "not followed by its result") {
		t.Errorf("got %v", err)
	}
}

func TestChatTakes128Tools(t *testing.T) {
	tools := chatTool
	for count := 2; count <= 129; count++ {
		tools += "," + strings.Replace(chatTool, `"tool"`, fmt.Sprintf(`"t%d"`, count), 1)
		if _, err := llmtest.Parse(model.APIChat, []byte(strings.Replace(goodBodies[model.APIChat], chatTool, tools, 1))); (err != nil) != (count == 129) {
			t.Errorf("%d tools: got %v", count, err)
		}
	}
}
