package model

// Pipelines finds pipeline files.
type Pipelines interface {
	// List returns the pipelines of the user and of the workspace, by name.
	List() ([]PipelineFile, error)
	// Find reads a pipeline given by name or as a path.
	Find(nameOrPath string) (PipelineFile, error)
}

// PipelineFile is the text of a pipeline.
type PipelineFile struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Text string `json:"text"`
}

// PipelineStarted begins a run. It holds all that a later resume needs.
type PipelineStarted struct {
	File   PipelineFile      `json:"file"`
	Inputs map[string]string `json:"inputs,omitempty"`
	Steps  []Step            `json:"steps"`
}

// StepStatus is where a pipeline step stands.
type StepStatus string

// The statuses of a step.
const (
	StepPending StepStatus = "pending"
	StepRunning StepStatus = "running"
	StepDone    StepStatus = "done"
	StepFailed  StepStatus = "failed"
	StepStopped StepStatus = "stopped" // cancelled, or a confirmation that was not given
)

// Step is the state of a pipeline step. It is also the event of a change.
type Step struct {
	Index  int        `json:"index"`
	ID     string     `json:"id"`
	Kind   string     `json:"kind"` // call, prompt or confirm
	Title  string     `json:"title"`
	Status StepStatus `json:"status"`
	// Text is the step's result, or why it did not finish.
	Text string `json:"text,omitempty"`
	// Whole is as in [Output].
	Whole string `json:"whole,omitempty"`
}

func (PipelineStarted) eventType() string { return "pipeline" }
func (Step) eventType() string            { return "step" }
