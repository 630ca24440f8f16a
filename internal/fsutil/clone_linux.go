package fsutil

// clone has nothing to do on Linux, where copying between files is
// copy_file_range, which shares blocks wherever the file system can.
func clone(_, _ string) bool { return false }
