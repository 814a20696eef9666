package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

const pageSize = 100

func latestFirst(a, b model.SessionInfo) int {
	return cmp.Or(b.Updated.Compare(a.Updated), strings.Compare(a.ID, b.ID))
}

func (a *agent) ListSessions(_ context.Context, request sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	response := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}
	all, err := a.stored(request.Cwd)
	if err != nil {
		return response, err
	}
	if request.Cursor != nil {
		stamp, id, _ := strings.Cut(*request.Cursor, " ")
		nanoseconds, err := strconv.ParseInt(stamp, 10, 64)
		if err != nil || id == "" {
			return response, invalid("the cursor is not one that session/list gave; list again without it")
		}
		last := model.SessionInfo{ID: id, Updated: time.Unix(0, nanoseconds)}
		all = slices.DeleteFunc(all, func(l model.SessionInfo) bool { return latestFirst(l, last) <= 0 })
	}
	if len(all) > pageSize {
		all = all[:pageSize]
		response.NextCursor = new(fmt.Sprintf("%d %s", all[pageSize-1].Updated.UnixNano(), all[pageSize-1].ID))
	}
	for _, l := range all {
		response.Sessions = append(response.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(l.ID), Cwd: l.Dir, Title: new(safe.Line(l.Title)), UpdatedAt: new(l.Updated.UTC().Format(time.RFC3339)),
		})
	}
	return response, nil
}

// stored lists the conversations of cwd's project, which can all be loaded there, or else of every project.
func (a *agent) stored(cwd *string) ([]model.SessionInfo, error) {
	var folder string
	if cwd != nil {
		if err := checkFolder(*cwd); err != nil {
			return nil, err
		}
		folder = *cwd
	}
	all, err := a.config.Stored(folder)
	if err != nil {
		return nil, failure(err)
	}
	for i := range all {
		all[i].Dir = cmp.Or(folder, all[i].Dir)
	}
	all = slices.DeleteFunc(all, func(info model.SessionInfo) bool { return info.Dir == "" }) // of an unknown layout
	slices.SortFunc(all, latestFirst)
	return all, nil
}
