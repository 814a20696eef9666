package conn

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/patchbay-mcp/patchbay/model"
)

// lateServer answers initialize after its delay, with no network.
type lateServer time.Duration

func (delay lateServer) RoundTrip(request *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusMethodNotAllowed, Header: http.Header{}, Body: http.NoBody, Request: request}
	if request.Method != http.MethodPost {
		return response, nil
	}
	body, err := io.ReadAll(request.Body)
	if response.StatusCode = http.StatusAccepted; gjson.GetBytes(body, "method").Str != methodInitialize {
		return response, err
	}
	select {
	case <-time.After(time.Duration(delay)):
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	response.StatusCode = http.StatusOK
	response.Header.Set("Content-Type", "application/json")
	response.Body = io.NopCloser(strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":%q}}`, gjson.GetBytes(body, "id").Raw, legacyVersion)))
	return response, nil
}

func TestTimeToConnect(t *testing.T) {
	for delay, want := range map[time.Duration]string{
		model.RemoteConnectLimit - time.Millisecond: "<nil>",
		model.RemoteConnectLimit + time.Millisecond: "did not answer within 20s",
	} {
		synctest.Test(t, func(t *testing.T) {
			entry := model.Entry{Type: model.TransportHTTP, URL: "http://127.0.0.1/mcp", ProtocolVersion: legacyVersion}
			_, err := tryDial(t, model.Launch{Expanded: entry}, func(config *Config) {
				config.Authorize = func(http.RoundTripper) http.RoundTripper { return lateServer(delay) }
			})
			contains(t, fmt.Sprint(err), want)
		})
	}
}
