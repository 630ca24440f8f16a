package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"subagy/acceptance/source"
	"subagy/internal/job"
	"subagy/worktree"
)

// Limits on what a reviewer is shown, in bytes of diff. What is over one is
// listed as skipped, and a review that skipped anything never approves.
const (
	partLimit      = 256 << 10
	totalLimit     = 4 << 20
	untrackedLimit = 24 << 10
	untrackedTotal = 256 << 10
)

// Limits on what else a prompt holds.
const (
	taskLimit    = 32 << 10 // characters of a job's plan
	mentionLimit = 50       // skipped files
)

// Mentioned is as much of the skipped files as a reviewer is told of.
func Mentioned(skipped []job.Skipped) []job.Skipped {
	if len(skipped) <= mentionLimit {
		return skipped
	}
	rest := job.Skipped{File: fmt.Sprintf("%d more", len(skipped)-mentionLimit), Reason: "too many to list"}
	return append(slices.Clone(skipped[:mentionLimit]), rest)
}

// The reasons for skipping a file in which a reviewer would have nothing to read.
const (
	binary    = "binary"
	looseLink = "an untracked symbolic link"
)

// Unread names the skipped files that may hold what a gate is there to find.
func Unread(skipped []job.Skipped) (files []string) {
	for _, s := range skipped {
		if s.Reason != binary && s.Reason != looseLink {
			files = append(files, s.File)
		}
	}
	return files
}

func (t *Target) skip(file, reason string) {
	t.Spec.Skipped = append(t.Spec.Skipped, job.Skipped{File: file, Reason: reason})
}

// split fills Parts with the diff between two commits or trees.
func (t *Target) split(ctx context.Context, repo worktree.Repo, from, to string, untracked []string) error {
	isUntracked := worktree.NewPathSet(untracked)
	var part strings.Builder
	var paths, blobs []string
	total, totalUntracked := 0, 0
	t.Spec.Lines = map[string]int{}

	err := repo.FilePatches(ctx, from, to, totalLimit, func(file worktree.FilePatch) {
		size, loose := len(file.Text), isUntracked.Covers(file.Path)
		switch {
		case file.Binary && file.NewID != "" && source.IsProgram(source.File{Path: file.Path}):
			t.skip(file.Path, "it is source code, but git takes it for binary")
		case file.Binary:
			t.skip(file.Path, binary)
		case loose && file.Symlink:
			t.skip(file.Path, looseLink)
		case loose && (size == 0 || size > untrackedLimit):
			t.skip(file.Path, "untracked, and over 24 KiB; git add it to have it reviewed")
		case loose && totalUntracked+size > untrackedTotal:
			t.skip(file.Path, "untracked files are over 256 KiB in all; git add it to have it reviewed")
		case size == 0 || total+size > totalLimit:
			t.skip(file.Path, "the diff is over 4 MiB")
		default:
			if total += size; loose {
				totalUntracked += size
			}
			for _, piece := range pieces(file.Text, partLimit) {
				if part.Len()+len(piece) > partLimit {
					t.Parts = append(t.Parts, part.String())
					part.Reset()
				}
				part.WriteString(piece)
			}
			if t.Spec.Lines[file.Path] = 0; file.NewID != "" {
				paths, blobs = append(paths, file.Path), append(blobs, file.NewID)
			}
		}
	})
	if err != nil {
		return err
	}
	if part.Len() > 0 {
		t.Parts = append(t.Parts, part.String())
	}
	t.Spec.Parts = len(t.Parts)

	counts, err := repo.LineCounts(ctx, blobs)
	for i, count := range counts {
		t.Spec.Lines[paths[i]] = count
	}
	return err
}

// pieces cuts one file's patch to at most limit bytes each, between lines where
// it can. A later piece starts by naming the file and the line that it is at,
// since its hunk's header may be in an earlier one.
func pieces(patch string, limit int) []string {
	if len(patch) <= limit {
		return []string{patch}
	}
	header, _, _ := strings.Cut(patch, "\n")
	var cut []string
	line := 0 // of the changed file, at the start of what is left; 0 before any hunk
	for lead, at, counted := "", 0, 0; at < len(patch); lead = fmt.Sprintf("%s\n[continued from line %d]\n", header, max(line, 1)) {
		rest := patch[at:]
		size := min(len(rest), limit-len(lead))
		if end := strings.LastIndexByte(rest[:size], '\n'); size < len(rest) && end > size/2 {
			size = end + 1
		}
		for back := 1; back < utf8.UTFMax && size < len(rest) && !utf8.RuneStart(rest[size]); back++ {
			size--
		}
		cut, at = append(cut, lead+rest[:size]), at+size

		if end := strings.LastIndexByte(rest[:size], '\n'); end >= 0 {
			whole := at - size + end + 1
			line, counted = advance(line, patch[counted:whole]), whole
		}
	}
	return cut
}

// advance moves a line number of the changed file past some whole lines of its patch.
func advance(line int, lines string) int {
	for text := range strings.Lines(lines) {
		if strings.HasPrefix(text, "@@ ") {
			_, start, _ := strings.Cut(text, "+")
			_, _ = fmt.Sscanf(start, "%d", &line) // git wrote it
		} else if line > 0 && (text[0] == '+' || text[0] == ' ' || text[0] == '\n') {
			line++
		}
	}
	return line
}
