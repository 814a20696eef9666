package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/patchbay-mcp/patchbay/mcp"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/model/llm"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/config"
	"github.com/patchbay-mcp/patchbay/store/disk"
	"github.com/patchbay-mcp/patchbay/store/session"
)

// app is the process: its streams, its environment and the flags that commands share.
type app struct {
	stdin          *os.File
	stdout, stderr *os.File
	env            model.Environment
	// masker knows every credential that any host of this process has met.
	masker *safe.Masker

	cwd, trace string
	mcpConfigs []string
	debug      bool

	model, mode         string
	allowed, disallowed []string
	maxTurns            int
	noSession           bool
	resume              string
	continueLast        bool

	traceFile *os.File
}

// hostFlags are for every command.
func (a *app) hostFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.cwd, "cwd", "", "work in this `folder`")
	flags.StringArrayVar(&a.mcpConfigs, "mcp-config", nil, "add the servers in this `file`, for this run")
	flags.BoolVar(&a.debug, "debug", false, "log what the servers say: on stderr, or from the workbench to debug.log in the configuration folder")
	flags.StringVar(&a.trace, "trace", "", "write the wire frames to this `file`, as JSON Lines")
}

// modelFlags are for the commands that hold conversations.
func (a *app) modelFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&a.model, "model", "m", "", "the model, as `PROVIDER/NAME`")
	flags.StringVar(&a.mode, "permission-mode", "", "the `mode`: default, accept_edits, dont_ask or bypass_permissions")
	flags.StringSliceVar(&a.allowed, "allowed-tools", nil, "`rules` for tools that run without asking")
	flags.StringSliceVar(&a.disallowed, "disallowed-tools", nil, "`rules` for tools that never run")
	flags.IntVar(&a.maxTurns, "max-turns", 0, "most model requests for one message (default 100)")
	flags.BoolVar(&a.noSession, "no-session", false, "keep no journal and no audit log")
}

// resumeFlags are for the commands that can open a stored conversation.
func (a *app) resumeFlags(flags *pflag.FlagSet) {
	flags.BoolVarP(&a.continueLast, "continue", "c", false, "continue this project's latest conversation")
	flags.StringVarP(&a.resume, "resume", "r", "", "continue the conversation with this `id`")
}

// place says where a host is to be built, and with which extra servers.
type place struct {
	// dir goes before --cwd and the current folder.
	dir string
	// servers join in session scope; only leaves out all others.
	servers []model.Declaration
	only    bool
	// fullScreen keeps the --debug log off the terminal.
	fullScreen bool
}

// site is a host with the stores and the engine configuration that go with it.
type site struct {
	workspace model.Workspace
	host      *mcp.Host
	sessions  session.Store
	pipelines config.Pipelines
	// engine lacks only what is the front end's to say: Asks, Remote and NewID.
	engine engine.Config

	debugFile *os.File
}

func (a *app) locate(dir string) (model.Workspace, error) {
	return config.Locate(cmp.Or(dir, a.cwd, "."), a.env)
}

// open loads the settings and builds a host. No server starts until site.host.Start.
func (a *app) open(where place) (*site, error) {
	workspace, err := a.locate(where.dir)
	if err != nil {
		return nil, err
	}
	s := &site{workspace: workspace, sessions: session.Store{Workspace: workspace, Unsaved: a.noSession}, pipelines: config.Pipelines{Workspace: workspace}}
	if s.engine, err = a.engineConfig(); err != nil {
		return nil, err
	}
	hostConfig := mcp.Config{
		Store:  &config.Store{Workspace: workspace, Files: a.mcpConfigs, Session: where.servers, Only: where.only},
		Masker: a.masker, Version: version(),
	}
	if a.traceFile != nil {
		hostConfig.Trace = a.traceFile
	}
	if hostConfig.Debug, err = a.debugLog(s, where.fullScreen); err != nil {
		return nil, err
	}
	if s.host, err = mcp.New(hostConfig); err != nil {
		s.closeDebugLog()
		return nil, err
	}
	providers := func() map[string]model.Provider { return s.host.Settings().Providers }
	s.engine.Host, s.engine.Sessions, s.engine.Pipelines, s.engine.Workspace = s.host, s.sessions, s.pipelines, workspace.Root
	s.engine.Models = llm.New(llm.Config{Env: a.env, Providers: providers, Masker: a.masker})
	return s, nil
}

// close disconnects every server, without waiting for one that is slow to leave.
func (s *site) close() {
	s.host.Close()
	s.closeDebugLog()
}

func (s *site) closeDebugLog() {
	if s.debugFile != nil {
		_ = s.debugFile.Close()
	}
}

func (a *app) engineConfig() (config engine.Config, err error) {
	config = engine.Config{
		Masker: a.masker, Model: cmp.Or(a.model, a.env.Get("PATCHBAY_MODEL")), MaxTurns: a.maxTurns, Resume: a.resume, Continue: a.continueLast,
	}
	switch {
	case a.maxTurns < 0:
		return config, model.FaultUsage.Errorf("--max-turns must be 1 or more")
	case a.continueLast && a.resume != "":
		return config, model.FaultUsage.Errorf("--continue and --resume each name a conversation; give one of them")
	case a.mode != "":
		config.Mode, err = model.ParseMode(a.mode)
	}
	addRules := func(effect model.Effect, lists []string) {
		for _, pattern := range strings.Fields(strings.Join(lists, " ")) {
			config.Rules = append(config.Rules, model.Rule{Effect: effect, Pattern: pattern, Scope: model.ScopeSession})
		}
	}
	addRules(model.EffectDeny, a.disallowed)
	addRules(model.EffectAllow, a.allowed)
	return config, err
}

func (a *app) debugLog(s *site, fullScreen bool) (_ io.Writer, err error) {
	switch {
	case !a.debug:
		return nil, nil
	case !fullScreen:
		return a.stderr, nil
	}
	if err := os.MkdirAll(s.workspace.ConfigDir, disk.FolderMode); err != nil {
		return nil, err
	}
	s.debugFile, err = os.OpenFile(filepath.Join(s.workspace.ConfigDir, "debug.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, disk.FileMode)
	return s.debugFile, err
}

func (a *app) openTrace() (err error) {
	if a.trace == "" {
		return nil
	}
	if a.traceFile, err = os.OpenFile(a.trace, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, disk.FileMode); err != nil {
		return model.FaultUsage.Errorf("--trace: %w; name a file in a folder that you can write to", err)
	}
	return nil
}
