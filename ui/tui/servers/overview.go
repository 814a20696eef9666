package servers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

const (
	// The most that the overview lists; the Tools tab and Activity have the rest.
	maxUnasked, maxWarnings = 12, 5
	maxInstructionChars     = 20_000
)

// overview is the page of all that is known of a server.
type overview struct {
	text
	fetch
	review model.Review
	stats  model.ServerStats
}

func (*overview) title() string { return "Overview" }

func (p *overview) load(fresh bool) {
	host, server := p.view.host, p.view.shown.server
	if p.pager.Refresh(); fresh {
		p.review = model.Review{}
		p.pager.Show(p.render)
	}
	p.count()
	read(p.view.env, &p.fetch, fresh, func() (model.Review, error) { return host.Review(server) }, func(review model.Review) {
		p.review = review
		p.pager.Refresh()
	})
}

func (p *overview) count() {
	stats := p.view.host.Stats(p.view.shown.server)
	if stats.Calls != p.stats.Calls {
		p.pager.Refresh()
	}
	p.stats = stats
}

func (p *overview) render(width int) (lines []string) {
	t, offer := p.view.env.Theme, p.view.offer()
	status, _ := p.view.status()
	if cause := cmp.Or(nextStep(status), status.Cause); cause != "" {
		mark := t.Server(status.State)
		lines = append(kit.Hang(mark.Icon()+" ", "  ", kit.Wrap(safe.Text(cause), width-2)), "")
	}
	if status.Changed {
		lines = append(lines, t.Warn.Each(kit.Hang("! ", "  ", kit.Wrap("Its definitions have changed. Press A to see how.", width-2)))...)
		lines = append(lines, "")
	}
	for _, field := range slices.Concat(p.declared(status), p.live(status, offer, width-kit.LabelWidth)) {
		if field[1] != "" {
			lines = append(lines, kit.Field(t, field[0], field[1], kit.LabelWidth, width)...)
		}
	}
	section := func(heading string, body []string) {
		if len(body) > 0 {
			lines = slices.Concat(lines, []string{"", t.Title.Render(heading)}, body)
		}
	}
	section("Warnings", p.warnings(status, width))
	if offer.Instructions != "" {
		section("Instructions", kit.Wrap(safe.Text(safe.Clip(strings.TrimSpace(offer.Instructions), maxInstructionChars)), width))
	}
	return lines
}

// nextStep stands in for a cause that would send the user to the command line.
func nextStep(status model.ServerStatus) string {
	return map[model.ServerState]string{
		model.StatePendingApproval: "It waits for your approval. Press a to review it.",
		model.StateRejected:        "You rejected it. Press a to review it again.",
		model.StateDisabled:        "It is disabled. Press d to enable it.",
		model.StateNeedsAuth:       "It needs you to sign in. Press s.",
	}[status.State]
}

// declared returns, as labels with inert values, what the settings say of the server.
func (p *overview) declared(status model.ServerStatus) [][2]string {
	env := p.view.env
	label, target := "URL", env.Theme.Code.Render(safe.Reveal(p.review.Target))
	if status.Transport == model.TransportStdio {
		label = "Command"
	}
	if p.err != nil {
		target = env.Theme.Bad.Render(safe.Line(p.err.Error()))
	}
	fields := [][2]string{
		{label, cmp.Or(target, env.Theme.Muted.Render("…"))},
		{"Scope", string(status.Scope)},
		{"File", safe.Reveal(p.view.short(status.Source))},
		{"Transport", string(status.Transport)},
	}
	if p.review.Entry.Sandbox != nil {
		fields = append(fields, [2]string{"Sandbox", kit.Sandbox(p.review.Entry.Sandbox)})
	}
	return fields
}

// live returns what has been learnt by talking to the server.
func (p *overview) live(status model.ServerStatus, offer *model.Offer, width int) [][2]string {
	t, took := p.view.env.Theme, p.view.env.Took
	fields := [][2]string{
		{"Software", safe.Line(status.Software)},
		{"Protocol", safe.Line(status.Protocol)},
		{"Supports", safe.Line(strings.Join(status.Capabilities, ", "))},
		{"Offers", amounts(offer)},
		{"Unasked", p.unasked(offer)},
	}
	if status.State == model.StateConnected {
		fields = append(fields, [2]string{"Connected", "in " + took(status.ConnectTime.Duration())})
	}
	if status.State == model.StateConnected || p.stats.Calls > 0 {
		failures := kit.Count(p.stats.Errors, "error")
		if p.stats.Errors > 0 {
			failures = t.Bad.Render(failures)
		}
		fields = append(fields, [2]string{"Calls", fmt.Sprintf("%d, with %s", p.stats.Calls, failures)})
	}
	if latest := p.stats.Latencies[max(len(p.stats.Latencies)-width, 0):]; len(latest) > 0 {
		sorted := slices.Sorted(slices.Values(latest))
		figures := "median " + took(sorted[len(sorted)/2]) + ", worst " + took(sorted[len(sorted)-1])
		if len(latest) > 1 {
			figures = t.Accent.Render(sparkline(latest)) + "\n" + t.Muted.Render(figures)
		}
		fields = append(fields, [2]string{"Latency", figures})
	}
	return fields
}

func amounts(offer *model.Offer) string {
	var parts []string
	counts := []int{len(offer.Tools), len(offer.Resources), len(offer.Templates), len(offer.Prompts), len(offer.Skills)}
	for i, noun := range []string{"tool", "resource", "template", "prompt", "skill"} {
		if counts[i] > 0 {
			parts = append(parts, kit.Count(counts[i], noun))
		}
	}
	return strings.Join(parts, ", ")
}

// unasked names the tools that the model may run without a question.
func (p *overview) unasked(offer *model.Offer) string {
	var names []string
	for _, tool := range offer.Tools {
		if p.view.env.Engine.Decide(tool).Effect == model.EffectAllow {
			names = append(names, tool.Tool)
		}
	}
	switch more := len(names) - maxUnasked; {
	case more > 0:
		names = append(names[:maxUnasked], fmt.Sprintf("and %d more", more))
	case len(names) == 0 && len(offer.Tools) > 0:
		return "none"
	}
	return safe.Line(strings.Join(names, ", "))
}

// warnings lists the latest of the server's warnings, the newest first, but not one that only repeats its state.
func (p *overview) warnings(status model.ServerStatus, width int) (lines []string) {
	env, count := p.view.env, 0
	for _, notice := range slices.Backward(env.State.Notices) {
		repeats := status.Cause != "" && strings.Contains(notice.Text, status.Cause)
		if notice.Warning != nil && notice.Server == status.Name && !repeats && count < maxWarnings {
			count++
			lines = append(lines, kit.Field(env.Theme, env.Local(notice.Time).Format(time.TimeOnly), safe.Text(notice.Text), kit.LabelWidth, width)...)
		}
	}
	return lines
}

// sparkline draws each duration as a bar, against the longest.
func sparkline(durations []time.Duration) string {
	bars, longest := []rune("▁▂▃▄▅▆▇█"), max(slices.Max(durations), 1)
	line := make([]rune, len(durations))
	for i, duration := range durations {
		line[i] = bars[max(duration, 0)*time.Duration(len(bars)-1)/longest]
	}
	return string(line)
}
