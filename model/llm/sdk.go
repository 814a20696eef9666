package llm

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/patchbay-mcp/patchbay/model"
)

// sdk is a vendor's way to an endpoint. It is made with the service
// constructors, because NewClient would add keys and headers from the process's
// environment and send them to whatever endpoint this is.
type sdk interface {
	// post sends an encoded request. The caller closes the response's body.
	post(ctx context.Context, body []byte) (*http.Response, error)
	modelIDs(ctx context.Context) ([]string, error)
}

// sending is a middleware that gives a request its body. Given the body
// itself, an SDK would scan and copy all of it to set "stream" once more.
func sending(body []byte) openaioption.Middleware {
	open := func() io.ReadCloser { return io.NopCloser(bytes.NewReader(body)) }
	return func(request *http.Request, next openaioption.MiddlewareNext) (*http.Response, error) {
		request.Body, request.ContentLength = open(), int64(len(body))
		request.GetBody = func() (io.ReadCloser, error) { return open(), nil }
		return next(request)
	}
}

// modelPage is the part of a list of models that both vendors share.
type modelPage struct{ Data []struct{ ID string } }

func (p modelPage) ids() (ids []string) {
	for _, item := range p.Data {
		ids = append(ids, item.ID)
	}
	return ids
}

func newSDK(p provider, doer openaioption.HTTPClient) sdk {
	if p.API == model.APIMessages {
		options := []anthropicoption.RequestOption{
			// The SDK's paths begin with v1, which people also write in a base URL.
			anthropicoption.WithBaseURL(strings.TrimSuffix(strings.TrimRight(p.BaseURL, "/"), "/v1")),
			anthropicoption.WithHTTPClient(doer), anthropicoption.WithMaxRetries(0), anthropicoption.WithoutOpenTelemetry(),
		}
		if p.key != "" {
			options = append(options, anthropicoption.WithAPIKey(p.key))
		}
		if p.key != "" && p.url.Host != anthropicHost {
			// The SDK sends a bearer token, and many gateways read only this older header.
			options = append(options, anthropicoption.WithHeader("X-Api-Key", p.key))
		}
		return anthropicSDK{options}
	}
	options := []openaioption.RequestOption{
		openaioption.WithBaseURL(p.BaseURL), openaioption.WithHTTPClient(doer), openaioption.WithMaxRetries(0),
	}
	if p.key != "" {
		options = append(options, openaioption.WithAPIKey(p.key))
	}
	return openAISDK{p.API, responses.NewResponseService(options...)}
}

type anthropicSDK struct {
	options []anthropicoption.RequestOption
}

func (s anthropicSDK) post(ctx context.Context, body []byte) (response *http.Response, err error) {
	service := anthropic.NewMessageService(s.options...)
	err = service.NewStreaming(ctx, anthropic.MessageNewParams{},
		anthropicoption.WithMiddleware(sending(body)), anthropicoption.WithResponseInto(&response)).Err()
	return response, err
}

func (s anthropicSDK) modelIDs(ctx context.Context) ([]string, error) {
	var page modelPage
	service := anthropic.NewModelService(s.options...)
	_, err := service.List(ctx, anthropic.ModelListParams{}, anthropicoption.WithQuery("limit", "1000"), anthropicoption.WithResponseBodyInto(&page))
	return page.ids(), err
}

// openAISDK sends every request through the SDK's Responses service. Its other
// services differ only in their path, since bodies are encoded here, and they
// live in the root package, whose init would link in 15 MB of unused types.
type openAISDK struct {
	api     model.API
	service responses.ResponseService
}

// reroute changes the end of a request's path.
func reroute(from, to string) openaioption.RequestOption {
	return openaioption.WithMiddleware(func(request *http.Request, next openaioption.MiddlewareNext) (*http.Response, error) {
		request.URL.Path = strings.TrimSuffix(request.URL.Path, from) + to
		if escaped := request.URL.RawPath; escaped != "" {
			request.URL.RawPath = strings.TrimSuffix(escaped, from) + to
		}
		return next(request)
	})
}

func (s openAISDK) post(ctx context.Context, body []byte) (response *http.Response, err error) {
	options := []openaioption.RequestOption{openaioption.WithMiddleware(sending(body)), openaioption.WithResponseInto(&response)}
	if s.api != model.APIResponses {
		options = append(options, reroute("responses", "chat/completions"))
	}
	err = s.service.NewStreaming(ctx, responses.ResponseNewParams{}, options...).Err()
	return response, err
}

func (s openAISDK) modelIDs(ctx context.Context) ([]string, error) {
	var page modelPage
	_, err := s.service.Get(ctx, "models", responses.ResponseGetParams{}, reroute("responses/models", "models"), openaioption.WithResponseBodyInto(&page))
	return page.ids(), err
}
