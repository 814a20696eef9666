package chat

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/pipeline"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// pickLater opens a picker at once, and fills it when its items have loaded.
func pickLater[T any](env *kit.Env, title, ifNone string, load func(context.Context) ([]T, error), option func(T) kit.Option) *kit.Picker {
	picker := env.Pick(title, nil)
	picker.Status = "Loading…"
	kit.Async(env, load, func(items []T, err error) {
		var options []kit.Option
		for _, item := range items {
			options = append(options, option(item))
		}
		picker.SetOptions(options)
		var status []string
		if err != nil {
			status = append(status, err.Error())
		}
		if len(items) == 0 {
			status = append(status, ifNone)
		}
		picker.Status = strings.Join(status, "\n")
	})
	return picker
}

func current(is bool) string {
	if is {
		return "current"
	}
	return ""
}

func (v *View) pickModel() {
	chosen := v.env.State.Model
	option := func(ref string) kit.Option {
		return kit.Option{Label: ref, Aside: current(ref == chosen.Ref), Pick: func() { v.useModel(ref) }}
	}
	const ifNone = "You can also type any model as PROVIDER/NAME, such as ollama/qwen3."
	pickLater(v.env, "Model", ifNone, v.env.Engine.Models, option).Other = func(typed string) (kit.Option, bool) {
		other := option(typed)
		other.Detail = "as typed"
		return other, strings.Contains(strings.Trim(typed, "/"), "/")
	}
}

// useModel also makes the model the default if there was no usable one.
func (v *View) useModel(ref string) {
	first := v.env.State.Model.Problem != ""
	if v.env.Send(model.SetModel{Ref: ref}) && first {
		v.saveModel(ref)
	}
}

func (v *View) saveModel(ref string) {
	v.env.Try(ref+" is now the default", func(context.Context) error { return v.config.SaveModel(ref) })
}

func (v *View) pickMode() {
	var options []kit.Option
	for _, mode := range model.Modes() {
		options = append(options, kit.Option{
			Label: string(mode), Detail: mode.Summary(), Aside: current(mode == v.env.State.Mode),
			Pick: func() { v.env.Send(model.SetMode{Mode: mode}) },
		})
	}
	v.env.Pick("Permission mode", options).Select(string(v.env.State.Mode))
}

func (v *View) pickConversation() {
	load := func(context.Context) ([]model.SessionInfo, error) { return v.config.Sessions.List() }
	pickLater(v.env, "Resume", "This project has no stored conversation yet.", load, func(info model.SessionInfo) kit.Option {
		return kit.Option{
			Label: cmp.Or(info.Title, info.ID), Detail: current(info.ID == v.env.State.ID), Aside: v.env.Local(info.Updated).Format("Jan 2 15:04"),
			Pick: func() { v.Command("/resume " + info.ID) },
		}
	})
}

func (v *View) pickPipeline() {
	var options []kit.Option
	if run := v.env.State.Pipeline; run != nil && slices.ContainsFunc(run.Steps, func(s model.Step) bool { return s.Status != model.StepDone }) {
		options = append(options, kit.Option{Label: "Resume " + run.Text, Pick: func() { v.Command("/pipeline resume") }})
	}
	load := func(context.Context) ([]kit.Option, error) {
		files, err := v.env.Engine.Pipelines()
		for _, file := range files {
			options = append(options, v.pipelineOption(file))
		}
		return options, err
	}
	const ifNone = "There is no pipeline. Put one in .patchbay/pipelines/NAME.yaml, or save calls from Catalog."
	pickLater(v.env, "Pipeline", ifNone, load, func(option kit.Option) kit.Option { return option })
}

// pipelineOption asks for a pipeline's inputs one by one, then runs it.
func (v *View) pipelineOption(file model.PipelineFile) kit.Option {
	parsed, err := pipeline.Parse(file)
	if err != nil {
		return kit.Option{Label: file.Name, Detail: "has errors", Pick: func() { v.env.Fail(err) }}
	}
	var ask func(given []string)
	ask = func(given []string) {
		if len(given) == len(parsed.Inputs) {
			v.env.Send(model.RunPipeline{Name: file.Name, Inputs: given})
			v.watch()
			return
		}
		name := parsed.Inputs[len(given)]
		v.env.Prompt("Pipeline "+safe.Line(file.Name), "The value of "+name+":", "", func(value string) { ask(append(given, name+"="+value)) })
	}
	return kit.Option{Label: file.Name, Detail: cmp.Or(parsed.Description, file.Path), Pick: func() { ask(nil) }}
}
