package acp

import (
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeNotFound       = -32002
)

// failure puts the cause in the error's message, which is what editors show.
func failure(err error) error {
	code := codeInternal
	if model.FaultOf(err) == model.FaultUsage {
		code = codeInvalidParams
	}
	return sdk.NewRequestError(code, safe.Text(err.Error()), nil)
}

func invalid(format string, args ...any) error {
	return failure(model.FaultUsage.Errorf(format, args...))
}

func unknownSession(id sdk.SessionId, next string) error {
	return sdk.NewRequestError(codeNotFound, safe.Line(fmt.Sprintf("session %q not found; %s", id, next)), sdk.SessionReference{SessionId: id})
}
