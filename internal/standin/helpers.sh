# The functions that a script can call; doc.go describes them.
_order() { printf '%s\0' "$1" "${2-}" "${3-}" >&3; read -r _ <&4; }
say() { _order say "$*"; }
tool() { _order tool "$*"; "$@"; local code=$?; _order tool_done "$code"; return "$code"; }
report() { _order report "$1"; }
no_report() { _order no_report; }
tokens() { _order tokens "$1" "$2"; }
retry() { _order retry; }
raw() { _order raw "$1"; }
stale_report() { _order stale_report; }
stale_error() { _order stale_error; }
artifact_error() { _order artifact_error; }
forget() { _order forget; }
linger() { _order linger; }
stubborn() { trap '' TERM; _order stubborn; }
hang() { sleep 86400; }
fail() { _order fail "$1" "${2-}"; exit; }
