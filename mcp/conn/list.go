package conn

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// maxBarrenPages is how many pages in a row may bring nothing new.
const maxBarrenPages = 100

// List names one of a server's lists, as its results do.
type List string

// The lists.
const (
	Tools     List = "tools"
	Prompts   List = "prompts"
	Resources List = "resources"
	Templates List = "resourceTemplates"
	Skills    List = "skills"
)

func (l List) method() string {
	if l == Templates {
		return "resources/templates/list"
	}
	return string(l) + "/list"
}

// Listing is a whole list.
type Listing struct {
	// Items are as the server sent them: valid JSON, unmasked and unchecked.
	Items []json.RawMessage
	// Warnings say what is left out.
	Warnings []model.Warning
}

// List reads every page of a list. It is empty if the server has no such list.
// Past the first page, a refusal or a limit is a warning and keeps what was read.
func (c *Conn) List(ctx context.Context, list List) (Listing, error) {
	if !c.Facts().Offers(list) {
		return Listing{}, nil
	}
	return within(ctx, c, model.Origin{}, func(k *call) (Listing, error) {
		p := pager{call: k, list: list, cursors: map[string]bool{}, earlier: map[uint64]bool{}, seed: maphash.MakeSeed()}
		err := p.readAll()
		return p.Listing, err
	})
}

// pager reads one list.
type pager struct {
	Listing
	call    *call
	list    List
	cursors map[string]bool
	earlier map[uint64]bool // hashes of the items of earlier pages
	seed    maphash.Seed
	size    int
}

func (p *pager) readAll() error {
	for cursor, barren := "", 0; ; {
		items, next, err := p.page(cursor)
		if err != nil {
			return p.failed(cursor, err)
		}
		if barren++; p.add(items) > 0 {
			barren = 0
		}
		switch {
		case len(p.Items) > model.MaxListItems:
			p.Items = p.Items[:model.MaxListItems]
			p.warn("list_too_long", fmt.Sprintf("has more than %d items, so the rest are left out; have the server offer fewer", model.MaxListItems))
		case next == "":
		case p.size > model.MaxMessageBytes:
			p.warn("list_too_long", "is larger than "+transport.Size(model.MaxMessageBytes)+", so the rest is left out; have the server offer less")
		case p.cursors[next] || barren >= maxBarrenPages:
			p.warn("cursor_loop", fmt.Sprintf("never ends, as its nextCursor leads to nothing new; the %d items read are kept; report this to its author", len(p.Items)))
		default:
			cursor, p.cursors[next] = next, true
			continue
		}
		return nil
	}
}

func (p *pager) failed(cursor string, err error) error {
	_, unknown := hasCode(err, jsonrpc.CodeMethodNotFound)
	switch {
	case cursor != "" && is[*RPCError](err):
		p.warn("list_incomplete", fmt.Sprintf("failed after %d items, which are kept: %v; reconnect to try again", len(p.Items), err))
	case unknown && (p.list == Templates || !p.call.conn.Facts().Has(string(p.list))): // it never promised this list
	default:
		return err
	}
	return nil
}

func (p *pager) warn(code, message string) {
	p.Warnings = append(p.Warnings, p.call.conn.warning(code, "has a "+p.list.method()+" that "+message))
}

// add keeps the items that no earlier page had, and counts them.
func (p *pager) add(items []json.RawMessage) int {
	before := len(p.Items)
	for _, item := range items {
		if len(p.earlier) == 0 || !p.earlier[maphash.Bytes(p.seed, item)] {
			p.Items, p.size = append(p.Items, item), p.size+len(item)
		}
	}
	for _, item := range p.Items[before:] {
		p.earlier[maphash.Bytes(p.seed, item)] = true
	}
	return len(p.Items) - before
}

func (p *pager) page(cursor string) (items []json.RawMessage, next string, err error) {
	var reply Reply
	var usable []*mcp.Tool
	if p.list == Skills {
		var params schema.Members
		if cursor != "" {
			params.Set("cursor", schema.Quote(cursor))
		}
		reply, err = p.call.raw(p.list.method(), params.JSON())
	} else {
		reply, err = p.call.send(func(ctx context.Context, sdk *mcp.ClientSession, meta mcp.Meta) (err error) {
			usable, err = requestPage(ctx, sdk, p.list, meta, cursor)
			return err
		})
	}
	if err != nil {
		return nil, "", err
	}
	if items, next, err = parsePage(p.list, reply.Raw); p.list == Tools && p.call.conn.Facts().Transport == model.TransportHTTP {
		items = p.withValidHeaders(items, usable)
	}
	return items, next, err
}

// requestPage returns, for tools, those of [toolsStub] that the SDK accepts.
func requestPage(ctx context.Context, sdk *mcp.ClientSession, list List, meta mcp.Meta, cursor string) (_ []*mcp.Tool, err error) {
	switch list {
	case Prompts:
		_, err = sdk.ListPrompts(ctx, &mcp.ListPromptsParams{Meta: meta, Cursor: cursor})
	case Resources:
		_, err = sdk.ListResources(ctx, &mcp.ListResourcesParams{Meta: meta, Cursor: cursor})
	case Templates:
		_, err = sdk.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Meta: meta, Cursor: cursor})
	default:
		var result *mcp.ListToolsResult
		if result, err = sdk.ListTools(ctx, &mcp.ListToolsParams{Meta: meta, Cursor: cursor}); err == nil {
			return result.Tools, nil
		}
	}
	return nil, err
}

// parsePage takes a list that is absent or null as empty.
func parsePage(list List, result json.RawMessage) (items []json.RawMessage, next string, err error) {
	if !bytes.HasPrefix(result, []byte("{")) {
		return nil, "", fmt.Errorf("the result of %s is not an object; report this to the server's author", list.method())
	}
	transport.Split(result, func(name, value []byte) {
		switch {
		case string(value) == "null":
		case string(name) == "nextCursor":
			next = text(value)
		case string(name) != string(list):
		case value[0] == '[':
			transport.Split(value, func(_, item []byte) { items = append(items, item) })
		default:
			err = fmt.Errorf("%q in the result of %s is not an array; report this to the server's author", list, list.method())
		}
	})
	return items, next, err
}
