package conn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/model"
)

// Watch starts or ends a subscription that leads to [Config.ResourceUpdated]. It outlasts a session that expires.
func (c *Conn) Watch(ctx context.Context, uri string, on bool) error {
	if on && !c.Facts().Has("resources.subscribe") {
		return errors.New("the server does not offer subscriptions; read the resource again instead")
	}
	if !on && !c.setWatched(uri, false) {
		return nil
	}
	err := c.subscribe(ctx, uri, on)
	if on && err == nil {
		c.setWatched(uri, true)
	}
	return err
}

func (c *Conn) setWatched(uri string, on bool) (was bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if was = c.watched[uri]; on {
		c.watched[uri] = true
	} else {
		delete(c.watched, uri)
	}
	return was
}

func (c *Conn) subscribe(ctx context.Context, uri string, on bool) error {
	_, err := within(ctx, c, model.Origin{}, func(k *call) (Reply, error) {
		if s := c.session(); s.facts.modern() {
			return Reply{}, s.followResource(k.ctx, uri, on)
		}
		return k.send(func(ctx context.Context, sdk *mcp.ClientSession, _ mcp.Meta) error {
			if on {
				return sdk.Subscribe(ctx, &mcp.SubscribeParams{URI: uri})
			}
			return sdk.Unsubscribe(ctx, &mcp.UnsubscribeParams{URI: uri})
		})
	})
	return err
}

// watchAgain tells a new session what the old one watched.
func (c *Conn) watchAgain() {
	c.mu.Lock()
	uris := slices.Collect(maps.Keys(c.watched))
	c.mu.Unlock()
	for _, uri := range uris {
		if err := c.subscribe(c.ctx, uri, true); err != nil && c.ctx.Err() == nil {
			c.warn("watch_lost", fmt.Sprintf("no longer reports changes of %s: %v; watch it again", uri, err))
		}
	}
}
