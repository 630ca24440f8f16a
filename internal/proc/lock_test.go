package proc

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestALockHasOneHolderThoughItsFileComesAndGoes(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "lock")
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 100 {
				lock, err := Acquire(path)
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) != 1 || !Held(path) {
					t.Error("the lock is not ours alone")
				}
				holders.Add(-1)
				lock.Release()
			}
		})
	}
	group.Wait()
	if _, err := os.Stat(path); err == nil || Held(path) {
		t.Error("a free lock left its file")
	}
}

func TestALockIsFreedByItsHoldersDeath(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "lock")
	lock, err := Acquire(path)
	if err != nil {
		t.Fatal(err)
	}
	freed := Freed(path)
	if !Held(path) {
		t.Fatal("it is not held")
	}
	select {
	case <-freed:
		t.Fatal("it was freed while held")
	default:
	}
	lock.file.Close() // all that a death does
	<-freed
	if lock, err = Acquire(path); err != nil {
		t.Fatal(err)
	}
	lock.Release()
}

func TestAWakeupIsKeptUntilItIsHeard(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "wakeup")
	Wake(path) // nobody listens, and it must not block
	wakeup, err := Listen(path)
	if err != nil {
		t.Fatal(err)
	}
	if Wake(path); !wakeup.Wait() {
		t.Error("the wake-up was lost")
	}
	if wakeup.Close(); wakeup.Wait() {
		t.Error("a closed pipe woke its listener")
	}
}
