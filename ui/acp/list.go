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

// listed is a stored conversation, with the folder that it was found from.
type listed struct {
	model.SessionInfo
	cwd string
}

func latestFirst(a, b listed) int {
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
		last := listed{SessionInfo: model.SessionInfo{ID: id, Updated: time.Unix(0, nanoseconds)}}
		all = slices.DeleteFunc(all, func(l listed) bool { return latestFirst(l, last) <= 0 })
	}
	if len(all) > pageSize {
		all = all[:pageSize]
		response.NextCursor = new(fmt.Sprintf("%d %s", all[pageSize-1].Updated.UnixNano(), all[pageSize-1].ID))
	}
	for _, l := range all {
		response.Sessions = append(response.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(l.ID), Cwd: l.cwd, Title: new(safe.Line(l.Title)), UpdatedAt: new(l.Updated.UTC().Format(time.RFC3339)),
		})
	}
	return response, nil
}

// stored lists the conversations of cwd or, without one, of every folder that the agent knows.
func (a *agent) stored(cwd *string) ([]listed, error) {
	var folders []string
	if cwd != nil {
		if err := checkFolder(*cwd); err != nil {
			return nil, err
		}
		folders = []string{*cwd}
	} else {
		for _, s := range a.openSessions() {
			folders = append(folders, s.cwd)
		}
		slices.Sort(folders)
		folders = slices.Compact(append(folders, a.config.Dir))
	}
	var all []listed
	for _, folder := range folders {
		infos, err := a.config.Stored(folder)
		if err != nil {
			return nil, failure(err)
		}
		for _, info := range infos {
			all = append(all, listed{info, folder})
		}
	}
	slices.SortStableFunc(all, latestFirst)
	return slices.CompactFunc(all, func(a, b listed) bool { return a.ID == b.ID }), nil
}
