//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	unit := int64(1 << 10)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return unit * int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it is an int32 on some systems
}
