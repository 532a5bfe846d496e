#!/bin/sh
# Writes every generated file: those derived from Go's tables, the Go BUILD files, and the two pages of reference.
set -eu

cd "$(dirname "$0")/.."
go run ./tools/generate
"${RULES_ROCM_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rocm}/bin/gazelle" -external=static
UPDATE=1 go test -count=1 ./tools/manual -run 'TestAPIPage|TestCommandsPage'
