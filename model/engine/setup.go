package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/permission"
)

// setup is what the user has chosen: the model and the permissions.
type setup struct {
	mu sync.Mutex
	// ref is the model chosen by flag or command; resumed is that of the stored conversation.
	ref, resumed string
	llm          model.Model
	llmErr       error
	announced    *model.ModelChosen

	mode model.Mode
	// turnRules come from skills, and end with the turn.
	turnRules []model.Rule
	policy    *permission.Policy // nil when out of date
	settings  *model.Settings    // that policy was made from
}

// Models lists the models that the providers offer; see [model.Models.List].
func (e *Engine) Models(ctx context.Context) ([]string, error) {
	refs, err := e.config.Models.List(ctx)
	return refs, e.maskError(err)
}

// Mode returns the permission mode.
func (e *Engine) Mode() model.Mode {
	e.setup.mu.Lock()
	defer e.setup.mu.Unlock()
	return e.setup.mode
}

// HasModel reports whether a model is set and could be opened.
func (e *Engine) HasModel() bool {
	_, err := e.model()
	return err == nil
}

func (e *Engine) model() (model.Model, error) {
	e.setup.mu.Lock()
	defer e.setup.mu.Unlock()
	return e.setup.llm, e.setup.llmErr
}

// openModel opens the chosen model, else the conversation's own if it still opens, else the default.
func (e *Engine) openModel() {
	s := &e.setup
	s.mu.Lock()
	defer s.mu.Unlock()
	settings := e.config.Host.Settings() // under the lock, so that of two changes the later wins
	ref := cmp.Or(s.ref, s.resumed, settings.Model)
	llm, err := e.config.Models.Open(ref)
	if err != nil && s.ref == "" && settings.Model != "" && ref != settings.Model {
		ref = settings.Model
		llm, err = e.config.Models.Open(ref)
	}
	e.useModel(ref, llm, err)
}

func (e *Engine) setModel(ref string) error {
	llm, err := e.config.Models.Open(ref)
	if err != nil {
		return e.maskError(err)
	}
	e.setup.mu.Lock()
	defer e.setup.mu.Unlock()
	e.setup.ref = ref
	e.useModel(ref, llm, nil)
	return nil
}

func (e *Engine) useModel(ref string, llm model.Model, err error) {
	chosen := model.ModelChosen{ModelInfo: model.ModelInfo{Ref: ref}}
	if err != nil {
		chosen.Problem = err.Error()
	} else {
		chosen.ModelInfo = llm.Info()
	}
	e.setup.llm, e.setup.llmErr = llm, err
	if e.setup.announced == nil || *e.setup.announced != chosen {
		e.setup.announced = &chosen
		e.show(chosen)
	}
}

func (e *Engine) setMode(mode model.Mode) error {
	if _, err := model.ParseMode(string(mode)); err != nil {
		return err
	}
	e.setup.mu.Lock()
	defer e.setup.mu.Unlock()
	e.setup.mode, e.setup.policy = mode, nil
	e.show(model.ModeChosen{Mode: mode})
	return nil
}

func (e *Engine) policy() *permission.Policy {
	s, settings := &e.setup, e.config.Host.Settings()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.policy == nil || s.settings != settings {
		s.policy, s.settings = permission.New(s.mode, slices.Concat(e.config.Rules, settings.Rules, s.turnRules)), settings
	}
	return s.policy
}

func (s *setup) allowForTurn(patterns []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pattern := range patterns {
		s.turnRules = append(s.turnRules, model.Rule{Effect: model.EffectAllow, Pattern: pattern, Scope: "skill"})
	}
	s.policy = nil
}

func (s *setup) endTurn() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turnRules != nil {
		s.turnRules, s.policy = nil, nil
	}
}
