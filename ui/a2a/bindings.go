package a2a

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/patchbay-mcp/patchbay/model/safe"
)

// The SDK's bindings are wrapped here where they part from the specification.

func (s *service) routes(logger *slog.Logger) http.Handler {
	handler := &a2asrv.InterceptedHandler{Handler: s, Logger: logger} // which checks the protocol version
	private := http.NewServeMux()
	private.Handle("POST /{$}", binding(jsonRPC(a2asrv.NewJSONRPCHandler(handler, a2asrv.WithTransportKeepAlive(keepAlive)))))
	private.Handle("/", binding(rest(a2asrv.NewRESTHandler(handler, a2asrv.WithTransportKeepAlive(keepAlive)))))
	private.HandleFunc("GET /artifacts/{context}/{artifact}", s.download)

	public := http.NewServeMux()
	public.Handle("GET "+a2asrv.WellKnownAgentCardPath, cardHandler(s.url, s.config.Version))
	public.Handle("/", s.guard(private))
	return public
}

func binding(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// A patch number must not count.
		if strings.HasPrefix(r.Header.Get(sdk.SvcParamVersion), string(sdk.Version)+".") {
			r.Header.Set(sdk.SvcParamVersion, string(sdk.Version))
		}
		next.ServeHTTP(inertWriter{w}, withWrittenData(r))
	}
}

func rest(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if problem := checkState(r.URL.Query().Get("status")); problem != "" && r.URL.Path == "/tasks" {
			refuse(w, http.StatusBadRequest, "INVALID_ARGUMENT", problem)
			return
		}
		// Otherwise a stream that is refused would have the status 200.
		if strings.HasSuffix(r.URL.Path, ":stream") || strings.HasSuffix(r.URL.Path, ":subscribe") {
			r.Header.Add("Accept", "application/json")
		}
		next.ServeHTTP(&busyWriter{ResponseWriter: w}, r)
	}
}

// busyWriter gives 503 where the server cannot take a task now. The SDK would
// give 500, which a caller takes for a fault and does not try again.
type busyWriter struct {
	http.ResponseWriter
	failing bool // the status waits for the body, which says which error it is
}

func (w *busyWriter) WriteHeader(code int) {
	if w.failing = code == http.StatusInternalServerError; !w.failing {
		w.ResponseWriter.WriteHeader(code)
	}
}

func (w *busyWriter) Write(body []byte) (int, error) {
	if !w.failing {
		return w.ResponseWriter.Write(body)
	}
	var failure errorBody
	_ = json.Unmarshal(body, &failure) // the SDK writes an error in one piece
	if failure.Error.Code = http.StatusInternalServerError; bytes.Contains(failure.Error.Details, []byte(sdk.ErrorReason(sdk.ErrServerError))) {
		failure.Error.Code, failure.Error.Status = http.StatusServiceUnavailable, "UNAVAILABLE"
		w.Header().Set("Retry-After", "1")
	}
	failure.send(w.ResponseWriter)
	return len(body), nil
}

func (w *busyWriter) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

func jsonRPC(next http.Handler) http.HandlerFunc {
	const invalidParams = -32602
	return func(w http.ResponseWriter, r *http.Request) {
		body := peekBody(r)
		var list struct {
			ID     json.RawMessage
			Method string
			Params *struct{ Status string }
		}
		if bytes.Contains(body, []byte("ListTasks")) && json.Unmarshal(body, &list) == nil && list.Method == "ListTasks" && list.ID != nil {
			if list.Params == nil { // which JSON-RPC allows
				body = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":"ListTasks","params":{}}`, list.ID)
			} else if problem := checkState(list.Params.Status); problem != "" {
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, list.ID, invalidParams, problem)
				return
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	}
}

// checkState refuses a filter that the SDK would take for none. The JavaScript
// SDK writes a state that was left out as UNRECOGNIZED.
func checkState(name string) (problem string) {
	if name == "" || name == "UNRECOGNIZED" || sdk.TaskStateFromString(name).String() == name {
		return ""
	}
	return "status is not a task's state; use one such as TASK_STATE_WORKING"
}

// inertWriter escapes what JSON lets through and a terminal would act on. Each write holds whole JSON values.
type inertWriter struct{ http.ResponseWriter }

func (w inertWriter) Write(data []byte) (int, error) {
	_, err := w.ResponseWriter.Write(safe.JSON(data))
	return len(data), err
}

func (w inertWriter) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }
