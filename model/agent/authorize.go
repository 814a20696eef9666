package agent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/permission"
)

// Decide says what the policy and the saved answers make of a call of the tool.
func (a *Agent) Decide(tool *model.Tool) permission.Decision {
	grant := a.grantFor(tool)
	return a.Stage.Policy().Decide(tool, a.History.Granted(grant) || slices.Contains(a.Host.Settings().Grants, grant))
}

func (a *Agent) grantFor(tool *model.Tool) model.Grant {
	status, _ := a.Host.Catalog().Status(tool.Server)
	return model.Grant{Server: status.ServerID, Tool: tool.Tool}
}

// authorize is the one permission check. It audits the decision, and returns
// what the model is told if the call is denied.
func (a *Agent) authorize(ctx context.Context, call prepared) (denial string, err error) {
	decision := a.Decide(call.tool)
	switch decision.Effect {
	case model.EffectAllow:
	case model.EffectDeny:
		denial = a.deny(call, decision)
	case model.EffectAsk:
		if decision, denial, err = a.ask(ctx, call, decision); err != nil {
			return "", err
		}
	}
	digest := sha256.Sum256(call.Arguments)
	return denial, a.Session.Audit(model.AuditEntry{
		Time: time.Now().UTC(), Call: call.ID, Server: call.Server, Tool: a.Masker.String(call.Tool), Name: a.Masker.String(call.Name),
		ReadOnly: call.Hints.ReadOnly, Destructive: call.Hints.Destructive,
		Outcome: decision.Effect, Basis: decision.Basis, Arguments: hex.EncodeToString(digest[:]),
	})
}

func (a *Agent) deny(call prepared, decision permission.Decision) (denial string) {
	a.show(model.Warning{Code: "permission_denied", Server: call.Server, Message: fmt.Sprintf(
		"%s was denied: %s; change the rule or the mode to let it run", call.Name, decision.Basis)})
	return "Permission denied: " + decision.Basis + "."
}

func (a *Agent) ask(ctx context.Context, call prepared, asked permission.Decision) (decision permission.Decision, denial string, err error) {
	subject := &model.Permission{Call: call.Call, Basis: asked.Basis, Savable: asked.Savable}
	if call.tool.Changed {
		if drift, err := a.Host.Drift(call.Server); err == nil {
			subject.Drift = &drift
		}
	}
	answer := a.Stage.Ask(ctx, model.Question{
		Kind: model.AskPermission, Server: call.Server, Call: call.ID, Message: "Run " + call.Name + "?", Permission: subject,
	})
	decision = permission.Decision{Effect: model.EffectDeny, Basis: "answer: " + string(answer.Choice)}
	switch {
	case answer.Unasked:
		decision.Basis = "nobody to ask"
		return decision, "Permission denied: " + asked.Basis + ", and there is nobody to ask.", nil
	case !answer.Choice.Agrees() && answer.Text != "":
		return decision, "The user refused this call, and said: " + answer.Text, nil
	case !answer.Choice.Agrees():
		return decision, "The user refused this call.", nil
	case a.outdated(ctx, call.target):
		decision.Basis = "the tool changed while the question was open"
		a.show(model.Warning{Code: "permission_denied", Server: call.Server, Message: fmt.Sprintf(
			"%s was not run: %s; a new call asks again", call.Name, decision.Basis)})
		return decision, "Not run: " + decision.Basis + ". Call it again if it still fits.", nil
	}
	// A rule or a mode may have come while the question was open.
	if now := a.Decide(call.tool); now.Effect == model.EffectDeny {
		return now, a.deny(call, now), nil
	}
	decision.Effect = model.EffectAllow
	return decision, "", a.keep(ctx, call, subject, answer)
}

// keep stores the lasting parts of a "yes". If the settings cannot take them, the call still runs.
func (a *Agent) keep(ctx context.Context, call prepared, subject *model.Permission, answer model.Answer) error {
	report := func(err error) {
		if err != nil {
			a.show(model.Warning{Code: "answer_not_saved", Server: call.Server, Message: "the answer holds for this call only: " + err.Error()})
		}
	}
	if answer.AcceptDrift && subject.Drift != nil {
		accept := model.ControlServer{Server: call.Server, Action: model.ActAccept, Digest: subject.Drift.Digest}
		report(a.Host.Control(ctx, accept, a.Stage.Origin(call.Call)))
	}
	switch {
	case subject.Savable && answer.Choice == model.ChoiceAlways:
		report(a.Host.SaveGrant(a.grantFor(call.tool)))
	case subject.Savable && answer.Choice == model.ChoiceConversation:
		return a.Stage.Emit(model.Granted{Grant: a.grantFor(call.tool)})
	}
	return nil
}
