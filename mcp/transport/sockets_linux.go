package transport

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socketCalls returns how seccomp names an architecture, and its number for socket(2).
func socketCalls(arch string) (audit, socket uint32, known bool) {
	switch arch {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64, 41, true
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64, 198, true
	}
	return 0, 0, false
}

// forbidNetwork keeps the calling thread, and the program that it executes, from
// making any socket but a Unix or a netlink one. Landlock alone lets Multipath
// TCP through, and on most kernels UDP.
func forbidNetwork() error {
	const (
		number, arch, firstArgument = 0, 4, 16 // offsets in seccomp_data
		otherABI                    = 1 << 30  // marks the calls of x32

		load  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equal = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		above = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		give  = unix.BPF_RET | unix.BPF_K
	)
	audit, socket, _ := socketCalls(runtime.GOARCH)
	// Jt and Jf count the steps to skip. The last two steps refuse and allow.
	filter := []unix.SockFilter{
		{Code: load, K: arch},
		{Code: equal, K: audit, Jf: 7},
		{Code: load, K: number},
		{Code: above, K: otherABI, Jt: 5},
		{Code: equal, K: unix.SYS_IO_URING_SETUP, Jt: 4}, // a ring can make sockets too
		{Code: equal, K: socket, Jf: 4},
		{Code: load, K: firstArgument},
		{Code: equal, K: unix.AF_UNIX, Jt: 2},
		{Code: equal, K: unix.AF_NETLINK, Jt: 1},
		{Code: give, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)},
		{Code: give, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		return fmt.Errorf("keeping it off the network needs seccomp: %w", errno)
	}
	return nil
}
