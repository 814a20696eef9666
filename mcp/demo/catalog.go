package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const templateURI = "catalog://templates/"

func newCatalog() *mcp.Server {
	server := newServer(Catalog, "Templates describe infrastructure. Read one before you review or deploy it.")
	server.AddTool(&mcp.Tool{
		Name: "list_templates", Description: "List the infrastructure templates.", Annotations: readOnly(),
		InputSchema: json.RawMessage(`{"type":"object","properties":{
			"region":{"type":"string","description":"Only those in this region","enum":["eu-west-1","ap-east-1"]},
			"limit":{"type":"integer","description":"How many at most","minimum":1,"maximum":50,"default":10},
			"encryptedOnly":{"type":"boolean","description":"Leave out those without encryption"}}}`),
	}, listTemplates)
	addTemplateTool(server, &mcp.Tool{Name: "get_template", Description: "Return a template as YAML.", Annotations: readOnly()},
		func(_ context.Context, _ *mcp.CallToolRequest, t template) (*mcp.CallToolResult, error) {
			return text("%s", t.text), nil
		})
	addTemplateTool(server, &mcp.Tool{Name: "draw_template", Description: "Draw a template's subnets as a PNG.", Annotations: readOnly()}, drawTemplate)
	server.AddTool(&mcp.Tool{
		Name: "enable_history", Description: "Add the template_history tool to this server.",
		InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
	}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		addTemplateTool(server, &mcp.Tool{Name: "template_history", Description: "List a template's revisions.", Annotations: readOnly()},
			func(_ context.Context, _ *mcp.CallToolRequest, t template) (*mcp.CallToolResult, error) {
				return text("%s has one revision: %s.", t.name, t.summary), nil
			})
		return text("History is on."), nil
	})
	for _, name := range templateNames() {
		server.AddResource(&mcp.Resource{URI: templateURI + name, Name: name, MIMEType: "application/yaml"}, readTemplate)
	}
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: templateURI + "{name}", Name: "template by name", MIMEType: "application/yaml"}, readTemplate)
	return server
}

func listTemplates(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	filter := struct {
		Region        string
		Limit         int
		EncryptedOnly bool
	}{Limit: 10}
	_ = json.Unmarshal(request.Params.Arguments, &filter) // no arguments mean no filter
	table := "| Template | Region | What it is |\n|---|---|---|"
	for _, name := range templateNames() {
		t, err := loadTemplate(name)
		if err != nil {
			return nil, err
		}
		if filter.Limit > 0 && (filter.Region == "" || filter.Region == t.Region) && (t.Encrypted || !filter.EncryptedOnly) {
			table += "\n| " + name + " | " + t.Region + " | " + t.summary + " |"
			filter.Limit--
		}
	}
	return text("%s", table), nil
}

func readTemplate(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	t, err := loadTemplate(strings.TrimPrefix(uri, templateURI))
	if err != nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: "application/yaml", Text: t.text}}}, nil
}

// drawTemplate puts public subnets in the upper row and private ones in the lower.
func drawTemplate(_ context.Context, _ *mcp.CallToolRequest, t template) (*mcp.CallToolResult, error) {
	picture := image.NewRGBA(image.Rect(0, 0, 160, 64))
	fill := func(area image.Rectangle, c color.RGBA) {
		draw.Draw(picture, area, image.NewUniform(c), image.Point{}, draw.Src)
	}
	fill(picture.Bounds(), color.RGBA{0x2a, 0x30, 0x44, 0xff})
	var used [2]int
	for _, subnet := range t.Subnets {
		row, shade := 0, color.RGBA{0x5f, 0xb8, 0xf0, 0xff}
		if strings.HasPrefix(subnet, "private") {
			row, shade = 1, color.RGBA{0x7c, 0xd0, 0x92, 0xff}
		}
		fill(image.Rect(8, 8, 76, 28).Add(image.Pt(76*used[row], 28*row)), shade)
		used[row]++
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: encoded.Bytes()}}}, err
}
