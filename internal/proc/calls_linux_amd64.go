package proc

import "golang.org/x/sys/unix"

func withOlderCalls(calls map[int32]metadataCall) map[int32]metadataCall {
	calls[unix.SYS_CHMOD] = metadataCall{path: true, mode: 1}
	calls[unix.SYS_CHOWN] = metadataCall{path: true}
	calls[unix.SYS_LCHOWN] = metadataCall{path: true, link: true}
	calls[unix.SYS_UTIME] = metadataCall{path: true, times: true}
	calls[unix.SYS_UTIMES] = metadataCall{path: true, times: true}
	calls[unix.SYS_FUTIMESAT] = metadataCall{fd: true, path: true, times: true}
	return calls
}
