package store

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// Home is the state folder. Its methods name every path in it.
type Home string

func (h Home) join(parts ...string) string {
	return filepath.Join(append([]string{string(h)}, parts...)...)
}

func (h Home) database() string { return h.join("jobs.db") }

// Lock is the file of the lock, or FIFO, that has this name and role.
func (h Home) Lock(name, role string) string { return h.join("locks", name+"."+role) }

// Alive is the lock that a supervisor holds for as long as it has its job.
func (h Home) Alive(owner string) string { return h.Lock(owner, "alive") }

// CancelPipe is the FIFO through which `cancel` wakes a supervisor. Supervisors of every version listen at this name.
func (h Home) CancelPipe(owner string) string { return h.Lock(owner, "bell") }

// Worktree is where the agent of a job from version 0.2 works. Later jobs' trees lie outside the state folder.
func (h Home) Worktree(id string) string { return h.join("worktrees", id) }

// Homes holds the private homes of all projects.
func (h Home) Homes() string { return h.join("homes") }

// Hooks holds the programs that record what test runners do.
func (h Home) Hooks() string { return h.join("hooks") }

// Numbers holds the locks that number the trees in which commands are running.
func (h Home) Numbers() string { return h.join("numbers") }

// Scratch holds what lasts only as long as its owner.
func (h Home) Scratch(owner string) string { return h.join("scratch", owner) }

// Combinations holds the check logs of the last combination of jobs tried in the project with this key.
func (h Home) Combinations(project string) string {
	return h.join("combinations", fmt.Sprintf("%.8x", sha256.Sum256([]byte(project))))
}

// Job is a job's own folder.
func (h Home) Job(id string) Folder { return Folder(h.join("jobs", id)) }

// Folder holds a job's logs and our own view of its tree.
type Folder string

func (f Folder) join(name string) string { return filepath.Join(string(f), name) }

// Events is the agent's output as it came, a line an event.
func (f Folder) Events() string { return f.join("events.ndjson") }

// Activity is the same as job.Event lines, whichever agent it was.
func (f Folder) Activity() string { return f.join("activity.ndjson") }

// Stderr is what the agent wrote there, and a crashing supervisor.
func (f Folder) Stderr() string { return f.join("stderr.log") }

// Result is the latest reply.Result.
func (f Folder) Result() string { return f.join("result.json") }

// Git is our index of the job's tree, and what goes with it.
func (f Folder) Git() string { return f.join("git") }

// Repo is the repository that we keep for a job in a plain folder.
func (f Folder) Repo() string { return f.join("repo") }

// Env holds what the job's tree needs beside it, such as a virtualenv.
func (f Folder) Env() string { return f.join("env") }

// View holds the copy of the project that a read-only agent sees, if it needs one.
func (f Folder) View() string { return f.join("view") }

// Agent is the one folder here that the agent may write, for its own log.
func (f Folder) Agent() string { return f.join("agent") }

// Round holds a round's prompts and check logs.
func (f Folder) Round(n int) string { return f.join(fmt.Sprintf("round-%d", n)) }

// PullRequest is the description of the last landing that this job came first in.
func (f Folder) PullRequest() string { return f.join("pull-request.md") }

// Ignored holds copies of the small ignored files that a job in place could erase.
func (f Folder) Ignored() string { return f.join("ignored") }

// ReviewPart is the nth piece, from 1, of a review's frozen diff.
func (f Folder) ReviewPart(n int) string { return f.join(fmt.Sprintf("review-%d.txt", n)) }
