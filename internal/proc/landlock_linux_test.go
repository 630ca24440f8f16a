package proc

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestAKernelThatRejectsSignalScopingStillConfines(t *testing.T) {
	create := createRuleset
	defer func() { createRuleset = create }()
	createRuleset = func(attr *unix.LandlockRulesetAttr) (int, unix.Errno) {
		if attr.Scoped != 0 {
			return -1, unix.EINVAL
		}
		return create(attr)
	}
	if !succeeds(t, &Rules{Writable: devices}, t.TempDir(), "! touch f") {
		t.Error("the write was not denied")
	}
}
