package acceptance

import (
	"context"
	"path"
	"path/filepath"

	"subagy/acceptance/script"
	"subagy/internal/config"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/plan"
)

// readWork gathers what the report and the diff show by themselves.
func (j *judge) readWork(ctx context.Context) (err error) {
	if j.report, err = ReadReport(j.Report); err != nil && !j.Spec.NoSchema {
		j.badReport = err.Error()
	}
	j.empty, j.unheeded, j.leftOut = len(j.Changes)+len(j.LeftOut) == 0, j.Unheeded, j.LeftOut
	if j.scope, err = plan.NewScope(j.Prefix, j.Spec.Plan.Scope); err != nil {
		return err
	}
	files, err := readFiles(ctx, j.repo, j.Changes)
	if err != nil {
		return err
	}
	j.diff = newDiff(files)

	for _, f := range files {
		switch {
		case j.scope.Match(f.Path):
		case j.Theirs != nil && j.Theirs(f.Path):
			j.theirs = append(j.theirs, f.Path)
		default:
			j.outside = append(j.outside, f.Path)
		}
		if f.Path == config.RepoFile {
			j.tamper(f.Path + " was changed, which decides the checks of later jobs")
		}
		if f.New.Mode == "120000" {
			if target, _ := j.repo.Blob(ctx, f.New.ID); path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(f.Path), target)) {
				j.links = append(j.links, f.Path)
			}
		}
	}
	if converted := filter(files, (*file).endingsChanged); len(converted) > 0 {
		j.notes = append(j.notes, "All the line endings changed in "+job.Few(pathsOf(converted))+".")
	}
	j.marked, err = j.repo.Marked(ctx, j.Head, j.Conflicts)
	return err
}

func (j *judge) tamper(detail string) {
	j.tampering = append(j.tampering, job.Problem{Kind: job.ChecksChanged, Detail: detail})
}

// reader returns the text of a commit's files, or "" for a word that is no file.
func (j *judge) reader(ctx context.Context, commit string) func(file string) string {
	return func(file string) string {
		commit := commit
		if f := j.diff.byPath[file]; f != nil && f.Old.Mode != "120000" && f.New.Mode != "120000" {
			return map[string]string{j.Base: f.old.Text, j.Head: f.now.Text}[commit]
		} else if f == nil && len(j.diff.files) > 0 { // it is the same in both
			commit = j.Head
		}
		name := commit + ":" + file
		if _, known := j.blobs[name]; !known {
			j.blobs[name], _ = j.repo.Blob(ctx, name)
		}
		return j.blobs[name]
	}
}

func (j *judge) scripts(ctx context.Context, commit string, commands ...environment.Command) map[string]bool {
	return script.Find(commands, j.reader(ctx, commit)).Scripts
}
