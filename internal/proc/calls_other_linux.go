//go:build !amd64

package proc

func withOlderCalls(calls map[int32]metadataCall) map[int32]metadataCall { return calls }
