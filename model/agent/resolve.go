package agent

import (
	"bytes"
	"context"
	"fmt"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
	"github.com/patchbay-mcp/patchbay/model/permission"
)

// resolve finds a tool by its public name. It waits for the tool's server, so
// that permission is decided on the live definition.
func (a *Agent) resolve(ctx context.Context, name string, only []string) (target, error) {
	if found, ok := a.builtin(name, only); ok {
		return found, nil
	}
	if server, ok := ServerOf(a.Host.Catalog(), name); ok {
		if name == signInName(server) && server.State == model.StateNeedsAuth {
			return target{tool: signInTool(server), run: a.signIn}, nil
		}
		// Some servers announce a new tool only after the result of the call that added it.
		for _, wait := range []serverWait{a.Host.Ready, a.Host.Refresh} {
			if err := a.await(ctx, server, wait); err != nil {
				return target{}, err
			}
			offer := a.Host.Catalog().Offer(server.Name)
			for _, tool := range offer.Tools {
				if tool.Name == name {
					return target{tool, a.invoke, offer.Server}, unavailable(tool, only)
				}
			}
		}
	}
	return target{}, fmt.Errorf("there is no tool %q; use the exact name of an offered or found tool", name)
}

// ServerOf finds the server to which a public name belongs.
func ServerOf(catalog *model.Catalog, public string) (model.ServerStatus, bool) {
	prefix, isPublic := names.Prefix(public)
	for _, server := range catalog.Servers {
		if isPublic && server.Prefix == prefix {
			return server, true
		}
	}
	return model.ServerStatus{}, false
}

type serverWait func(ctx context.Context, server string) error

// await shows and bounds a wait for one server.
func (a *Agent) await(ctx context.Context, server model.ServerStatus, wait serverWait) error {
	if server.State != model.StateConnected {
		a.show(model.Waiting{Servers: []string{server.Name}})
		defer a.show(model.Waiting{})
	}
	bounded, cancel := context.WithTimeout(ctx, a.Host.Settings().Limits.CallSilence.Duration())
	defer cancel()
	err := wait(bounded, server.Name)
	if err != nil && ctx.Err() == nil && bounded.Err() != nil {
		return fmt.Errorf("%s is still connecting; try again later", server.Name)
	}
	return err
}

// unavailable says why the model cannot have a tool, whatever the rules.
func unavailable(tool *model.Tool, only []string) error {
	switch {
	case tool.Unsupported != "":
		return fmt.Errorf("%s is not supported: %s", tool.Name, tool.Unsupported)
	case tool.Withheld:
		return fmt.Errorf("%s has changed, and is withheld until the user runs `patchbay mcp accept %s`", tool.Name, tool.Server)
	case only != nil && !permission.Among(only, tool):
		return fmt.Errorf("%s is not among the tools of this step", tool.Name)
	}
	return nil
}

// outdated reports whether the tool is no longer the one that was resolved.
func (a *Agent) outdated(ctx context.Context, t target) bool {
	if t.offeredBy == (model.ServerID{}) {
		return false
	}
	// A server that has died comes back now, with what it offers now. If it cannot, the call says why.
	status, _ := a.Host.Catalog().Status(t.tool.Server)
	_ = a.await(ctx, status, a.Host.Ready)
	offer := a.Host.Catalog().Offer(t.tool.Server)
	live, ok := offer.Tool(t.tool.Tool)
	return !ok || offer.Server != t.offeredBy || !sameDefinition(live, t.tool)
}

func sameDefinition(a, b *model.Tool) bool {
	return a.Description == b.Description && bytes.Equal(a.InputSchema, b.InputSchema) && bytes.Equal(a.Annotations, b.Annotations)
}
