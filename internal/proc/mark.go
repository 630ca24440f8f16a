package proc

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// A mark is a number that every descendant of a command carries, whatever
// group, session or environment it moves to. Its high bits are the token of
// the process that started the command, and its low bits count commands.
type mark uint64

const (
	tokenBits   = 44
	counterBits = 18
)

const markVariable = "SUB_AGY_MARK="

var ownToken, commands atomic.Uint64

// NewToken returns a random name for a supervisor or a lock.
func NewToken() string { return fmt.Sprintf("%011x", randomToken()) }

func randomToken() uint64 { return 1 + rand.Uint64N(1<<tokenBits-1) }

// Supervise makes this process answerable for all that it starts: they carry
// token, so that EndLeftovers finds them if it dies, and their orphans become
// its children. From then on it must start processes through this package only.
func Supervise(token string) {
	n, _ := strconv.ParseUint(token, 16, tokenBits)
	ownToken.Store(n)
	adoptOrphans()
}

// EndLeftovers ends every process that the supervisor with this token started.
func EndLeftovers(token string) {
	if n, err := strconv.ParseUint(token, 16, tokenBits); err == nil {
		match := func(m mark) bool { return uint64(m)>>counterBits == n }
		endStranded(match)
		end(match, leftoverGrace)
	}
}

type tokenKey struct{}

// OnBehalfOf returns a context in which Run marks commands as if the
// supervisor with this token had started them.
func OnBehalfOf(ctx context.Context, token string) context.Context {
	n, _ := strconv.ParseUint(token, 16, tokenBits)
	return context.WithValue(ctx, tokenKey{}, n)
}

func nextMark(ctx context.Context) mark {
	ownToken.CompareAndSwap(0, randomToken())
	borrowed, _ := ctx.Value(tokenKey{}).(uint64)
	return mark(cmp.Or(borrowed, ownToken.Load())<<counterBits | commands.Add(1)%(1<<counterBits))
}

func (m mark) is(other mark) bool { return m == other }

// end sends TERM to the processes whose mark matches, and then KILL until none
// is left, since they may fork meanwhile. It gives up on one stuck in the kernel.
func end(match func(mark) bool, grace time.Duration) {
	if !signalAndWait(match, syscall.SIGTERM, grace) {
		return
	}
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); {
		if !signalAndWait(match, syscall.SIGKILL, time.Second) {
			return
		}
	}
}
