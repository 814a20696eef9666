package mcp

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
	"github.com/patchbay-mcp/patchbay/store/config"
	"github.com/patchbay-mcp/patchbay/store/skill"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

// codeBroken is the code of a warning about a settings file that could not be read.
const codeBroken = "settings_broken"

// Follow applies changes to the settings files, and decisions made in other
// processes, until ctx ends or the host closes. It returns once it is watching.
func (h *Host) Follow(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(h.ctx, cancel)
	if err := h.config.Store.Watch(ctx, h.reloadOrWarn); err != nil {
		return err
	}
	err := h.records.Watch(ctx, h.recordChanged)
	h.reloadOrWarn() // a file may have changed before it was watched
	return err
}

func (h *Host) reloadOrWarn() {
	if err := h.reload(); err != nil {
		const kept = "; the settings from before still hold"
		h.mu.Lock()
		defer h.unlock()
		others := slices.DeleteFunc(slices.Clone(h.warnings), func(w model.Warning) bool { return strings.HasSuffix(w.Message, kept) })
		h.setWarnings(append(others, model.Warning{Code: codeBroken, Message: err.Error() + kept}))
	}
}

// reload reads the settings again. If they are broken, nothing changes.
func (h *Host) reload() error {
	h.applying.Lock()
	defer h.applying.Unlock()
	settings, err := h.config.Store.Load()
	if err != nil {
		return h.maskError(err)
	}
	h.config.Masker.Add(h.config.Store.Secrets(settings)...)
	h.apply(settings)
	return nil
}

// reconsider takes the present settings through the gate again, after a decision has changed.
func (h *Host) reconsider() {
	h.applying.Lock()
	defer h.applying.Unlock()
	h.apply(h.Settings())
}

func (h *Host) apply(settings *model.Settings) {
	choices, gateWarnings := h.choose(settings.Servers)
	locals, skillWarnings := config.LocalSkills(h.workspace())
	h.mu.Lock()
	defer h.unlock()
	if h.ctx.Err() != nil {
		return
	}
	if !reflect.DeepEqual(settings, h.Settings()) {
		h.settings.Store(settings)
		h.emit(model.SettingsChanged{})
	}
	if starting := max(1, settings.Limits.StartingServers); cap(h.slots) != starting {
		h.slots = make(chan struct{}, starting)
	}
	skillsChanged := h.setLocalSkills(locals)
	h.setServers(choices, skillsChanged)
	h.setWarnings(slices.Concat(settings.Warnings, skillWarnings, gateWarnings))
}

// setServers leaves alone each server whose entry and standing are as they were.
func (h *Host) setServers(choices map[string]choice, skillsChanged bool) {
	for _, s := range h.sorted() {
		if _, stays := choices[s.name()]; !stays {
			s.retire()
			s.setState(model.StateRemoved, "")
			delete(h.servers, s.name())
			h.byName = nil
			h.monitor.Forget(s.name())
		}
	}
	if h.servers == nil {
		h.servers = map[string]*server{}
	}
	all := slices.Sorted(maps.Keys(choices))
	prefixes := names.Servers(all)
	for _, name := range all {
		c, s := choices[name], h.servers[name]
		if s == nil || s.standing != c.standing || s.digest != trust.Digest(c.declared) {
			s = h.replace(s, c, prefixes[name])
		} else if s.prefix != prefixes[name] || skillsChanged {
			s.prefix = prefixes[name]
			s.publish()
		}
		s.contender = c.contender
	}
}

// replace puts a new server in the place of old, which may be nil.
func (h *Host) replace(old *server, c choice, prefix names.Public) *server {
	s := newServer(h, c, prefix)
	wanted := h.eager
	if old != nil {
		wanted = wanted || old.run != nil
		if old.retire(); old.declared.ID == s.declared.ID {
			s.watched, s.record = maps.Clone(old.watched), old.record
		}
	}
	h.servers[s.name()], h.byName = s, nil
	if wanted && c.standing.usable() {
		s.start()
	} else {
		s.setState(c.standing.state, c.standing.cause)
	}
	if c.standing.state == model.StateInvalid {
		s.warn(model.Warning{Code: "server_invalid", Message: fmt.Sprintf("%s, declared in %s, was skipped: %s", s.name(), s.declared.ID.Source, c.standing.cause)})
	}
	return s
}

// setWarnings replaces the warnings about the settings, and emits those that are new.
func (h *Host) setWarnings(warnings []model.Warning) {
	before := map[model.Warning]bool{}
	for _, warning := range h.warnings {
		before[warning] = true
	}
	for i, warning := range warnings {
		warning.Message, warning.Detail = h.mask(warning.Message), h.mask(warning.Detail)
		if warnings[i] = warning; !before[warning] {
			h.emit(warning)
		}
	}
	h.warnings = warnings
}

func (h *Host) setLocalSkills(locals []skill.Local) (changed bool) {
	for i := range locals {
		locals[i].Description = h.mask(locals[i].Description)
	}
	if changed = !reflect.DeepEqual(locals, h.localSkills); changed {
		h.localSkills = locals
		h.emit(model.CatalogChanged{Skills: len(locals)})
	}
	return changed
}

func (h *Host) localSkillList() (skills []model.Skill) {
	for _, local := range h.localSkills {
		skills = append(skills, local.Skill)
	}
	return skills
}
