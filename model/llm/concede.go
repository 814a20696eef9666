package llm

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

// refused is what an endpoint would not take. It stays out of later requests,
// which would otherwise all fail in the same way.
type refused struct {
	schemas map[string]bool // by the schema's text
	images  map[string]bool // by artifact id
	natives map[*model.Native]bool
	extras
}

// concede gives up the part of a request that a refusal blames, and says what
// that was. It returns "" if there is nothing to give up.
func (c *client) concede(request model.ModelRequest, err error) string {
	r := refusalOf(err)
	// Local servers report what they cannot take with a 500.
	if r == nil || r.isContextFull() || !r.blamesRequest() && r.status != http.StatusInternalServerError {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var concession string
	blamesReasoning := r.blamesRequest() && r.mentions("signature", "thinking", "encrypted", "reasoning")
	switch tool := blamedTool(request.Prefix, r); {
	case tool != nil && mark(&c.refused.schemas, string(tool.Schema)):
		concession = "the schema of " + tool.Name + " goes into its description"
	case r.mentions("cache_control") && c.extras(request).cache:
		c.refused.cache, concession = true, "cache breakpoints are left out"
	case blamesReasoning && c.extras(request).summary && !r.mentions("signature", "encrypted", "block", "item"):
		// OpenAI gives summaries only to a verified organisation.
		c.refused.summary, concession = true, "the reasoning will not be shown"
	case blamesReasoning && c.refuseNatives(request.Messages):
		concession = "earlier reasoning is left out"
	case r.mentions("image", "vision", "multimodal") && c.images && c.refuseImages(request.Messages):
		concession = "the images so far are left out"
	default:
		return ""
	}
	c.encoded = encoding{}
	return concession
}

// blamedTool finds the tool that a refusal names, by its place in the list or by its name.
func blamedTool(prefix *model.Prefix, r *refusal) *model.ToolSpec {
	if prefix == nil || !r.mentions("schema", "parameters") {
		return nil
	}
	if places := regexp.MustCompile(`(?:tools|declarations)[.\[](\d+)`).FindAllStringSubmatch(r.text, 2); places != nil {
		// Gemini writes tools[0].function_declarations[7], where the last number counts.
		last := places[len(places)-1]
		if !strings.HasPrefix(last[0], "declarations") {
			last = places[0]
		}
		if i, err := strconv.Atoi(last[1]); err == nil && i < len(prefix.Tools) {
			return &prefix.Tools[i]
		}
	}
	quoted := strings.FieldsFunc(r.message, func(r rune) bool { return strings.ContainsRune("'\"`", r) })
	if i := slices.IndexFunc(prefix.Tools, func(tool model.ToolSpec) bool { return slices.Contains(quoted, tool.Name) }); i >= 0 {
		return &prefix.Tools[i]
	}
	return nil
}

func (c *client) refuseNatives(messages []*model.Message) (news bool) {
	for _, message := range messages {
		if message.Native != nil && message.Native.Model == c.ref() {
			news = mark(&c.refused.natives, message.Native) || news
		}
	}
	return news
}

func (c *client) refuseImages(messages []*model.Message) (news bool) {
	for _, message := range messages {
		for _, image := range message.Images {
			news = mark(&c.refused.images, image.ID) || news
		}
	}
	return news
}

// mark adds a key to a set, and reports whether it is new there.
func mark[K comparable](set *map[K]bool, key K) bool {
	if *set == nil {
		*set = map[K]bool{}
	}
	known := (*set)[key]
	(*set)[key] = true
	return !known
}
