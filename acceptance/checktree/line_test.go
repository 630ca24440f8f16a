package checktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"subagy/internal/environment"
	"subagy/internal/fsutil"
)

func mustAcquire(t *testing.T, l line, who holder) *lease {
	t.Helper()
	got, err := l.acquire(t.Context(), who, nil)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestTheLineServesInOrderAndNamesWhoIsInTheWay(t *testing.T) {
	l := line{t.TempDir(), 1}
	first, events := mustAcquire(t, l, holder{Job: "a"}), make(chan string, 10)
	expect := func(want ...string) {
		t.Helper()
		got := map[string]bool{}
		for range want {
			got[<-events] = true
		}
		for _, event := range want {
			if !got[event] {
				t.Fatalf("got %v, want %q", got, want)
			}
		}
	}
	next := make(chan struct{})
	for _, who := range []holder{{Job: "idle", Idle: true}, {Job: "b"}, {Job: "c"}} {
		go func() {
			got, err := l.acquire(t.Context(), who, func(job string) {
				if !who.Idle || job == "a" {
					events <- who.Job + " waits for " + job
				}
			})
			if err == nil {
				events <- who.Job + " runs"
				<-next
				got.release()
				events <- "released"
			}
		}()
		expect(who.Job + " waits for a")
	}
	first.release()
	expect("b runs", "c waits for b")
	next <- struct{}{}
	expect("released", "c runs")
	next <- struct{}{}
	expect("released", "idle runs")
	next <- struct{}{}
	expect("released")
}

func TestAnIdleHolderIsAskedToGiveWay(t *testing.T) {
	l := line{t.TempDir(), 2}
	busy, idle := mustAcquire(t, l, holder{}), mustAcquire(t, l, holder{Idle: true})
	defer busy.release()
	go func() {
		<-idle.wanted
		idle.release()
	}()
	if got := mustAcquire(t, l, holder{}); got.number != 2 || got.killed != nil {
		t.Errorf("got %+v", got)
	}
}

func TestNeitherTheDeadNorTheCancelledHoldUpTheLine(t *testing.T) {
	l := line{t.TempDir(), 1}
	for name, text := range map[string]string{"1.lock": "", "1.holder": `{"owner": "dead"}`, "0-000000001.waiting": ""} {
		if err := os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := mustAcquire(t, l, holder{})
	if got.killed == nil || got.killed.Owner != "dead" {
		t.Errorf("the killed holder is %+v", got.killed)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := l.acquire(ctx, holder{}, func(string) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	got.release()
	mustAcquire(t, l, holder{}).release()
}

func TestWhatIsKeptIsReclaimedUnlessItIsInUse(t *testing.T) {
	root := t.TempDir()
	keep := func(name string) string {
		trees := filepath.Join(root, name)
		tree := placeOf(trees, 1)
		if err := errors.Join(os.MkdirAll(tree.private, 0o700), os.MkdirAll(tree.parent, 0o700), os.WriteFile(tree.parent+"/file", make([]byte, 1<<16), 0o600)); err != nil {
			t.Fatal(err)
		}
		Measure(trees)
		return trees
	}
	small, busy, large := keep("small"), keep("busy"), keep("large")
	if size := Size(root); size < 3<<16 || size > 1<<20 {
		t.Errorf("the size is %d", size)
	}
	if err := os.WriteFile(sizeFile(large), []byte("99999999999"), 0o600); err != nil {
		t.Fatal(err)
	}
	if Reclaim(root, time.Now()); fsutil.Exists(large) || !fsutil.Exists(environment.Kept(small)) {
		t.Error("only the project that does not fit should go")
	}
	defer mustAcquire(t, lineOf(busy, 1), holder{}).release()
	if Reclaim(root, time.Now().Add(longestUnused+time.Hour)); fsutil.Exists(small) || !fsutil.Exists(placeOf(busy, 1).parent) {
		t.Error("only the project that is not in use should go")
	}
}
