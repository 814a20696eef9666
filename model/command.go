package model

// Command is what a front end asks of the engine.
//
// [Submit], [Clear], [Resume], [Compact], [RunPipeline] and [ResumePipeline] are
// turns: they run one at a time, in order, each between a [TurnStarted] and a
// [TurnEnded]. The others act at once.
type Command interface{ command() }

// Submit is a line from the user. It may be a /command, and may name $skills
// and @server:uri resources.
type Submit struct {
	Text        string
	Attachments []Attachment
}

// Attachment is content that comes with a message: Text, or else Data.
type Attachment struct {
	Name     string
	MIMEType string
	Text     string
	Data     []byte
}

// Clear begins a new conversation.
type Clear struct{}

// Resume opens a stored conversation, or the latest if ID is empty.
type Resume struct{ ID string }

// Compact shortens the model's history.
type Compact struct{}

// RunPipeline runs a pipeline, given by name or as a file.
type RunPipeline struct {
	Name   string
	Inputs []string // key=value
}

// ResumePipeline goes on with the unfinished pipeline of the open conversation.
type ResumePipeline struct{}

// Cancel ends the running turn. Turns in the queue follow.
type Cancel struct{}

// Unqueue takes back the latest turn that waits in the queue.
type Unqueue struct{}

// SkipWait lets a turn go on without the servers that it waits for.
type SkipWait struct{}

// SetModel chooses the model, from the next request on.
type SetModel struct{ Ref string }

// SetMode chooses the permission mode.
type SetMode struct{ Mode Mode }

// WatchResource starts or ends a subscription.
type WatchResource struct {
	Server, URI string
	On          bool
}

// ServerAction is something that a user does to a server.
type ServerAction string

// The actions.
const (
	ActApprove          ServerAction = "approve"
	ActApproveSandboxed ServerAction = "approve_sandboxed"
	ActReject           ServerAction = "reject"
	ActWithdraw         ServerAction = "withdraw" // forget an approval or a rejection
	ActAccept           ServerAction = "accept"   // pin the present definitions
	ActReconnect        ServerAction = "reconnect"
	ActEnable           ServerAction = "enable"
	ActDisable          ServerAction = "disable"
	ActSignIn           ServerAction = "sign_in"
	ActSignOut          ServerAction = "sign_out"
)

// ControlServer acts on a server.
type ControlServer struct {
	Server string
	Action ServerAction
	// Digest, if set, is that of the [Review] or [Drift] that the user saw. The
	// action fails if the content has changed since.
	Digest string
}

func (Submit) command()         {}
func (Clear) command()          {}
func (Resume) command()         {}
func (Compact) command()        {}
func (RunPipeline) command()    {}
func (ResumePipeline) command() {}
func (Cancel) command()         {}
func (Unqueue) command()        {}
func (SkipWait) command()       {}
func (SetModel) command()       {}
func (SetMode) command()        {}
func (WatchResource) command()  {}
func (ControlServer) command()  {}
func (Answer) command()         {}

// SlashCommand is a command that can be typed after a slash.
type SlashCommand struct {
	Name, Arguments, Summary string
}

// BuiltinCommands lists patchbay's own slash commands. The engine runs them,
// except help, quit and the pickers, which need a screen.
func BuiltinCommands() []SlashCommand {
	return []SlashCommand{
		{"help", "", "Show the keys and commands"},
		{"clear", "", "Begin a new conversation"},
		{"model", "[PROVIDER/NAME]", "Choose the model"},
		{"mode", "[MODE]", "Choose the permission mode"},
		{"resume", "[ID]", "Open an earlier conversation"},
		{"compact", "", "Shorten what the model is sent"},
		{"pipeline", "[NAME [key=value…]]", "Run a pipeline"},
		{"export", "[FILE]", "Save the conversation as Markdown"},
		{"quit", "", "Leave patchbay"},
	}
}
