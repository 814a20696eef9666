package agent

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/permission"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// NewCallID returns a fresh id for a [model.Call].
func NewCallID() string { return "c" + strings.ToLower(rand.Text()[:11]) }

// CheckUnmasked refuses arguments that hold the mask, so that masked text is never written back.
func CheckUnmasked(arguments json.RawMessage) error {
	if bytes.Contains(arguments, []byte(safe.Mask)) {
		return fmt.Errorf("the arguments hold %s, which stands for a hidden credential; the call was not sent. Leave that value out", safe.Mask)
	}
	return nil
}

// prepared is a call whose tool is resolved. If it cannot run, refusal says why.
type prepared struct {
	model.Call
	target
	refusal error
}

// target is a tool and the way to run it.
type target struct {
	tool *model.Tool
	run  func(ctx context.Context, call model.Call) (model.Output, error)
	// offeredBy is zero for a tool of patchbay's own.
	offeredBy model.ServerID
}

// runCalls gives each call a result. Read-only calls that stand together run
// side by side; any other call runs alone.
func (a *Agent) runCalls(ctx context.Context, calls []model.ModelCall, only []string) error {
	var beside errgroup.Group
	beside.SetLimit(model.MaxParallelCalls)
	for i, modelCall := range calls {
		call := a.prepare(ctx, modelCall, only)
		alone := len(calls) == 1 || call.refusal == nil && !permission.SideBySide(call.tool)
		var err error
		if alone && i > 0 {
			err = beside.Wait()
			call = a.prepare(ctx, modelCall, only) // the calls before it may have changed the tool
		}
		if err == nil {
			err = a.Stage.Emit(call.Call)
		}
		execute := func() error {
			_, err := a.execute(ctx, call)
			return err
		}
		if err == nil && alone {
			err = execute()
		} else if err == nil {
			beside.Go(execute)
		}
		if err != nil {
			_ = beside.Wait() // the journal has failed, and one report of that is enough
			return err
		}
	}
	return errors.Join(beside.Wait(), ctx.Err())
}

// CallTool makes a call that no model asked for, under the same permission
// check. The arguments are built once the tool's schema is known.
func (a *Agent) CallTool(ctx context.Context, name string, arguments func(*model.Tool) (json.RawMessage, error)) (model.CallEnded, error) {
	found, err := a.resolve(ctx, name, nil)
	if err != nil {
		return model.CallEnded{}, err
	}
	call := prepared{Call: describe(found.tool), target: found}
	if call.Arguments, err = arguments(found.tool); err != nil {
		return model.CallEnded{}, err
	}
	call.refusal = CheckUnmasked(call.Arguments)
	if err := a.Stage.Emit(call.Call); err != nil {
		return model.CallEnded{}, err
	}
	return a.execute(ctx, call)
}

func describe(tool *model.Tool) model.Call {
	return model.Call{ID: NewCallID(), Name: tool.Name, Server: tool.Server, Tool: tool.Tool, Hints: tool.Hints}
}

func (a *Agent) prepare(ctx context.Context, modelCall model.ModelCall, only []string) prepared {
	name := modelCall.Name
	arguments, broken := parseArguments(a.Masker.String(modelCall.Arguments))
	if name == toolCall && broken == nil {
		members := schema.ParseMembers(arguments)
		name = schema.Plain(members.Get("name"))
		// Some models write the inner object as a string.
		arguments, broken = parseArguments(schema.Plain(members.Get("arguments")))
	}
	found, err := target{}, broken
	if name != toolCall {
		found, err = a.resolve(ctx, name, only)
	} else if err == nil {
		err = errors.New(toolCall + " cannot call itself; give the name of the real tool")
	}
	if err != nil {
		found.tool = &model.Tool{Name: name, Tool: name}
	} else if err = broken; err == nil {
		err = CheckUnmasked(arguments)
	}
	call := prepared{describe(found.tool), found, err}
	call.ModelID, call.Arguments = modelCall.ID, arguments
	return call
}

// parseArguments always returns JSON: an object, or with an error the text as a string.
func parseArguments(text string) (json.RawMessage, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == "null" {
		return json.RawMessage("{}"), nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, []byte(text))
	if err == nil && text[0] != '{' {
		err = errors.New("another kind of value")
	}
	if err != nil {
		return schema.Quote(text), fmt.Errorf("the arguments are not a JSON object (%w); call the tool again with one", err)
	}
	return compact.Bytes(), nil
}

func (a *Agent) invoke(ctx context.Context, call model.Call) (model.Output, error) {
	a.met.add(call.Server)
	request := model.Request{Kind: model.RequestTool, Server: call.Server, Name: call.Tool, Arguments: call.Arguments}
	reply, err := a.Host.Invoke(ctx, request, a.Stage.Origin(call))
	return reply.Output, err
}

// execute decides a call, runs it and emits its end. Only the journal and the audit log can fail.
func (a *Agent) execute(ctx context.Context, call prepared) (model.CallEnded, error) {
	end := func(ended model.CallEnded) (model.CallEnded, error) { return ended, a.Stage.Emit(ended) }
	if ctx.Err() != nil {
		return end(notRun(call.Call, model.CallCancelled, "Cancelled by the user before it was sent."))
	}
	if call.refusal != nil {
		return end(notRun(call.Call, model.CallFailed, call.refusal.Error()))
	}
	denial, err := a.authorize(ctx, call)
	switch {
	case err != nil:
		return model.CallEnded{}, err
	case ctx.Err() != nil:
		return end(notRun(call.Call, model.CallCancelled, "Cancelled by the user before it was sent."))
	case denial != "":
		return end(notRun(call.Call, model.CallDenied, denial))
	}
	if err := a.Stage.Emit(model.CallSent{ID: call.ID}); err != nil {
		return model.CallEnded{}, err
	}
	began := time.Now()
	output, err := call.run(ctx, call.Call)
	return end(Ended(call.Call, began, output, err))
}

// Ended describes the end of a call that was sent.
func Ended(call model.Call, began time.Time, output model.Output, err error) model.CallEnded {
	ended := notRun(call, model.CallFailed, "")
	ended.Elapsed = model.Milliseconds(time.Since(began).Milliseconds())
	switch {
	case errors.Is(err, context.Canceled):
		ended.Status, ended.Text = model.CallCancelled, "Cancelled by the user. It may have run in part."
	case err != nil:
		ended.Text = err.Error()
	case output.IsError:
		ended.Output = output
	default:
		ended.Status, ended.Output = model.CallDone, output
	}
	return ended
}

func notRun(call model.Call, status model.CallStatus, text string) model.CallEnded {
	return model.CallEnded{
		ID: call.ID, ModelID: call.ModelID, Name: call.Name, ByHand: call.ByHand,
		Status: status, Output: model.Output{Text: text, IsError: true},
	}
}
