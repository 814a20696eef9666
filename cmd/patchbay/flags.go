package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/store/disk"
)

// hostFlags are for a command and all below it.
func (a *app) hostFlags(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&a.cwd, "cwd", "", "work in this `folder`")
	flags.StringArrayVar(&a.mcpConfigs, "mcp-config", nil, "add the servers in this `file`, for this run")
	flags.BoolVar(&a.debug, "debug", false, "log what the servers say: on stderr, or from the workbench to debug.log in the configuration folder")
	flags.StringVar(&a.trace, "trace", "", "write the wire frames to this `file`, as JSON Lines")
	_ = cmd.MarkPersistentFlagDirname("cwd")
}

// applyHostFlags opens the trace, and settles which files --mcp-config names. A
// host in another folder, as for an ACP session, must not find a checkout's own there.
func (a *app) applyHostFlags() (err error) {
	for i, path := range a.mcpConfigs {
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
			if a.mcpConfigs[i], err = filepath.Abs(filepath.Join(a.cwd, path)); err != nil {
				return err
			}
		}
	}
	if a.trace == "" {
		return nil
	}
	if a.traceFile, err = os.OpenFile(a.trace, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, disk.FileMode); err != nil {
		return model.FaultUsage.Errorf("--trace: %w; name a file in a folder that you can write to", err)
	}
	return nil
}

// modelFlags are for the commands that hold conversations.
func (a *app) modelFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&a.model, "model", "m", "", "the model, as `PROVIDER/NAME`")
	flags.StringVar(&a.mode, "permission-mode", "", "the `mode`: default, accept_edits, dont_ask or bypass_permissions")
	flags.StringSliceVar(&a.allowed, "allowed-tools", nil, "`rules` for tools that run without asking, separated by commas")
	flags.StringSliceVar(&a.disallowed, "disallowed-tools", nil, "`rules` for tools that never run, separated by commas")
	flags.Var(&a.maxTurns, "max-turns", "at most `N` model requests for one message (default 100)")
	flags.BoolVar(&a.noSession, "no-session", false, "keep no journal and no audit log")
	_ = cmd.RegisterFlagCompletionFunc("permission-mode", completeModes)
}

// resumeFlags are for the commands that can open a stored conversation.
func (a *app) resumeFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.continueLast, "continue", "c", false, "continue this project's latest conversation")
	cmd.Flags().FuncP("resume", "r", "continue the conversation with this `id`", func(id string) error {
		if a.resume = id; id == "" {
			return errors.New("give an id from `patchbay sessions list`")
		}
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc("resume", a.completeSessions)
}

func (a *app) engineConfig() (config engine.Config, err error) {
	config = engine.Config{
		Masker: a.masker, Model: cmp.Or(a.model, a.env.Get("PATCHBAY_MODEL")), MaxTurns: int(a.maxTurns), Resume: a.resume, Continue: a.continueLast,
	}
	switch {
	case a.continueLast && a.resume != "":
		return config, model.FaultUsage.Errorf("--continue and --resume each name a conversation; give one of them")
	case a.mode != "":
		config.Mode, err = model.ParseMode(a.mode)
	}
	addRules := func(effect model.Effect, lists []string) {
		for pattern := range strings.FieldsSeq(strings.Join(lists, " ")) {
			config.Rules = append(config.Rules, model.Rule{Effect: effect, Pattern: pattern, Scope: model.ScopeSession})
		}
	}
	addRules(model.EffectDeny, a.disallowed)
	addRules(model.EffectAllow, a.allowed)
	return config, err
}

// positive is the value of a flag that counts from 1.
type positive int

func (p *positive) String() string { return strconv.Itoa(int(*p)) }
func (*positive) Type() string     { return "int" }

func (p *positive) Set(text string) error {
	number, err := strconv.Atoi(text)
	if *p = positive(number); err != nil || number < 1 {
		return errors.New("give a whole number, 1 or more")
	}
	return nil
}
