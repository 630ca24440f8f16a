package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// told is the role of the file that marks a host session as having had its notice.
const told = "told"

// FirstNotice is true once for each host session.
func (h Home) FirstNotice(session string) bool {
	mark := h.Lock(fmt.Sprintf("%x", sha256.Sum256([]byte(session))), told)
	f, err := os.OpenFile(mark, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	return err == nil && f.Close() == nil
}

// ForgetOldSessions removes the marks of host sessions that are long over.
func (h Home) ForgetOldSessions() {
	marks, _ := os.ReadDir(filepath.Dir(h.Lock("", told)))
	for _, mark := range marks {
		session, isMark := strings.CutSuffix(mark.Name(), "."+told)
		if !isMark {
			continue
		}
		if info, err := mark.Info(); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			os.Remove(h.Lock(session, told))
		}
	}
}
