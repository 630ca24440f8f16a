package track

import (
	"fmt"

	"golang.org/x/sys/unix"

	"subagy/internal/job"
)

// fullDisk returns the failure of a job that a full disk has stopped, or nil if there is room.
func (t *Tracker) fullDisk(j *job.Job) *job.Failure {
	const least = 4 << 20 // more than the store's reserve, which may just have been freed
	for _, dir := range []string{j.Work.Worktree, string(t.Home)} {
		var disk unix.Statfs_t
		if unix.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < min(least, disk.Blocks*uint64(disk.Bsize)/4) {
			return &job.Failure{
				Reason: job.Crashed, Message: "the disk that holds " + dir + " is full",
				Hint: fmt.Sprintf("Free some room, then: sub-agy retry %s. To drop the job and all that it wrote: sub-agy cleanup %[1]s --force", j.ID),
			}
		}
	}
	return nil
}
