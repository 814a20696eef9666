package child

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A server gets this long to leave after the end of its input.
const leaveGrace = 700 * time.Millisecond

// Watchdog sees to it that no server outlives patchbay. Each server runs in a
// Job Object, which Windows ends when patchbay's handle to it closes. The zero
// value is ready to use.
type Watchdog struct{}

// Start runs a server away from the console. Calling end, after its input is
// closed, blocks until it is ended with all its descendants.
func (*Watchdog) Start(command *exec.Cmd) (end func(exited <-chan struct{}), err error) {
	job, err := startInJob(command)
	if err != nil {
		return nil, err
	}
	return func(exited <-chan struct{}) {
		select {
		case <-exited:
		case <-time.After(leaveGrace):
		}
		_ = windows.CloseHandle(job)
	}, nil
}

// Run runs a short-lived program away from the console. It ends with all its
// descendants when it finishes, or with ctx or patchbay.
func Run(ctx context.Context, command *exec.Cmd) error {
	job, err := startInJob(command)
	if err != nil {
		return err
	}
	end := sync.OnceFunc(func() { _ = windows.CloseHandle(job) })
	defer end()
	defer context.AfterFunc(ctx, end)()
	return cmp.Or(command.Wait(), ctx.Err()) // a job that is ended exits with 0
}

func startInJob(command *exec.Cmd) (windows.Handle, error) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, fmt.Errorf("creating its job: %w", err)
	}
	if err = command.Start(); err == nil {
		if err = assign(job, command.Process.Pid); err != nil {
			_ = command.Process.Kill()
			_ = command.Wait()
		}
	}
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return job, err
}

func assign(job windows.Handle, pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return fmt.Errorf("limiting its job: %w", err)
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return fmt.Errorf("opening its process: %w", err)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(job, process)
}

// Close does nothing: each job ends with its server, or with patchbay.
func (*Watchdog) Close() {}
