package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// stopHook times the usual stop, which is let through, having seen that each hook can block.
func stopHook(b *bench) {
	subjects := b.subjects(small, 3, ours, baseline)
	if b.peerHook != "" {
		subjects = append(subjects, b.subject(peer, small, 3))
	}
	var tasks [contenders]task
	inTurn(subjects, 1, func(s *subject, _ int) {
		tasks[s.who] = s.complete(s.order())
		s.stop(true)
		s.call("result", tasks[s.who].id)
	})
	one := b.report.row("Stop hook, 1 job on record", "ms", goal{times: 10})
	inTurn(subjects, b.fastRuns(), func(s *subject, _ int) { one.add(s, s.stop(false)) })

	jobs := b.size(10_000, 100)
	inTurn(subjects, 1, func(s *subject, _ int) {
		s.copyRecord(tasks[s.who], jobs)
		var listed []struct{}
		if s.call("list").decode(&listed); len(listed) != jobs {
			failf("%s lists %d jobs, not %d", s.program, len(listed), jobs)
		}
	})
	many := b.report.row(fmt.Sprintf("Stop hook, %s jobs on record", count(jobs)), "ms", goal{times: 50})
	inTurn(subjects, b.runs, func(s *subject, _ int) { many.add(s, s.stop(false)) })
}

// hook is the Stop hook as Claude Code runs it, launcher and all.
func (s *subject) hook() command {
	argv := []string{filepath.Join(s.module, "plugins", "hosts", "claude", "hooks", "hook.sh"), "stop"}
	if s.who == peer {
		argv = []string{"bash", s.peerHook}
	}
	payload := fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"bench","cwd":%s,"stop_hook_active":false}`, must(json.Marshal(s.repo)))
	return command{argv: argv, stdin: payload, exits: []int{0, 2}}
}

// stop times the hook, which must block or not as told. Hosts take exit 2 or a decision for a block.
func (s *subject) stop(blocks bool) float64 {
	o := s.do(s.hook())
	if blocks != (o.code == 2 || strings.Contains(o.text(), `"block"`)) {
		failf("the Stop hook of %s exited %d with %q, but blocking should be %t", s.program, o.code, o.text(), blocks)
	}
	return o.ms()
}
