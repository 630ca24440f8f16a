package proc

import "golang.org/x/sys/unix"

func init() { writeCalls[unix.SYS_RENAMEAT] = twoPaths }
