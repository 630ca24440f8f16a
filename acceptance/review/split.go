package review

import (
	"context"
	"strings"
	"unicode/utf8"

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
		case file.Binary:
			t.skip(file.Path, "binary")
		case loose && file.Symlink:
			t.skip(file.Path, "an untracked symbolic link")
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
			for _, piece := range pieces(file.Text) {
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

// pieces cuts one file's patch to fit parts, between lines where it can, and
// repeats the first line, which names the file, at the start of each.
func pieces(patch string) []string {
	header, _, _ := strings.Cut(patch, "\n")
	var cut []string
	for lead := ""; patch != ""; lead = header + "\n[continued]\n" {
		size := min(len(patch), partLimit-len(lead))
		if end := strings.LastIndexByte(patch[:size], '\n'); size < len(patch) && end > size/2 {
			size = end + 1
		}
		for back := 1; back < utf8.UTFMax && size < len(patch) && !utf8.RuneStart(patch[size]); back++ {
			size--
		}
		cut, patch = append(cut, lead+patch[:size]), patch[size:]
	}
	return cut
}
