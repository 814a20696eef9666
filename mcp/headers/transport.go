package headers

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
)

// Transport returns a transport that obeys the proxy variables. It trusts the
// system's certificate authorities, and those in caFile if that is not empty.
func Transport(caFile string) (*http.Transport, error) {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: model.RemoteConnectLimit}).DialContext,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: model.RemoteConnectLimit,
		MaxIdleConnsPerHost: model.MaxParallelCalls,
		IdleConnTimeout:     90 * time.Second,
	}
	if caFile == "" {
		return transport, nil
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read caFile: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("caFile %s holds no PEM certificate; convert a DER file with `openssl x509 -inform der`", caFile)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return transport, nil
}

// Rewind returns a copy of a request that was sent, ready to be sent again.
// It returns nil if the body cannot be read twice.
func Rewind(request *http.Request) *http.Request {
	again := *request
	if request.Body == nil || request.Body == http.NoBody {
		return &again
	}
	if request.GetBody == nil {
		return nil
	}
	var err error
	if again.Body, err = request.GetBody(); err != nil {
		return nil
	}
	return &again
}

// Refuse ends a round trip that sends nothing, closing the body as [http.RoundTripper] must.
func Refuse(request *http.Request, err error) (*http.Response, error) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, err
}
