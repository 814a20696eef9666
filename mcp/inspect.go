package mcp

import (
	"encoding/json"

	"github.com/patchbay-mcp/patchbay/mcp/lint"
	"github.com/patchbay-mcp/patchbay/model"
)

// Frames returns the kept wire frames whose Seq is above after, and the count of all that were let go.
func (h *Host) Frames(after uint64) (frames []model.Frame, dropped uint64) {
	return h.monitor.Frames(after)
}

// Activity signals to one reader that there are new frames, log lines or statistics.
func (h *Host) Activity() <-chan struct{} { return h.monitor.Activity() }

// Log returns a server's log, and the count of the lines that were let go.
func (h *Host) Log(server string) (lines []model.LogLine, dropped uint64) {
	return h.monitor.Log(server)
}

// Stats returns the counts of a server's calls.
func (h *Host) Stats(server string) model.ServerStats { return h.monitor.Stats(server) }

// Lint checks what a server offers now. Call [Host.Ready] first.
func (h *Host) Lint(server string) ([]model.Finding, error) {
	offer, known, err := h.offered(server)
	if err != nil {
		return nil, err
	}
	whole := *offer
	whole.Instructions = known.Instructions // also those that strict pinning holds back
	return lint.Offer(&whole, h.Catalog(), append(known.allFindings(), h.noise(server)...)...), nil
}

func (h *Host) offered(name string) (*model.Offer, *inventory, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, err := h.find(name)
	if err != nil {
		return nil, nil, err
	} else if s.offer == nil {
		return nil, nil, errNotConnected(name)
	}
	return s.offer, s.inventory, nil
}

func (h *Host) noise(server string) []model.Finding {
	noise := h.monitor.Noise(server)
	return lint.Noise(noise.Lines, noise.First)
}

// strictFindings are the faults around one request that a strict client would not have survived.
func (l *link) strictFindings(request model.Request, raw json.RawMessage) []model.Finding {
	findings := l.host.noise(l.name())
	offer, known, err := l.host.offered(l.name())
	if err != nil || request.Kind != model.RequestTool {
		return findings
	}
	for _, finding := range known.allFindings() {
		if finding.Tool == request.Name {
			findings = append(findings, finding)
		}
	}
	if tool, ok := offer.Tool(request.Name); ok {
		findings = append(findings, lint.Result(tool, raw)...)
	}
	return findings
}
