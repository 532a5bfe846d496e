#!/bin/bash
# Runs every static check, carrying on after a failure so that one run shows them
# all. tools/setup.sh installs the checkers.
set -euo pipefail

cd "$(dirname "$0")/.."
tools=${RULES_ROCM_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_rocm}
PATH=$tools/bin:$tools/lint/bin:$PATH

for program in actionlint buildifier gazelle golangci-lint shellcheck; do
  if ! command -v "$program" >/dev/null; then
    echo "tools/lint.sh: $program is missing; tools/setup.sh installs it." >&2
    exit 1
  fi
done

# sources PATTERN...: the files that are in git or could be added to it.
sources() {
  local file
  git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    if [[ -e $file ]]; then
      echo "$file"
    fi
  done
}

failed=()

# check NAME COMMAND...
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}

mapfile -t go_files < <(sources '*.go')
mapfile -t shell_files < <(sources '*.sh' .ci/run tools/simulate/run)
# The examples of past releases are frozen.
mapfile -t starlark_files < <(sources '*.bzl' '*.bazel' '*.BUILD' ':(glob)**/BUILD' ':(glob)**/WORKSPACE' ':(exclude)testdata/released')

check gofmt gofmt -d "${go_files[@]}"
check "go vet" go vet ./...
check golangci-lint golangci-lint run ./...
check "go vet in tools/simulate" go -C tools/simulate vet ./...
check "golangci-lint in tools/simulate" env -C tools/simulate golangci-lint run ./...
check starlarkcheck go run ./tools/starlarkcheck "${starlark_files[@]}"
check buildifier buildifier -mode=check -lint=warn -warnings=all "${starlark_files[@]}"
check shellcheck shellcheck "${shell_files[@]}"
check actionlint actionlint .github/workflows/*.yml
check gazelle gazelle -repo_root=. -external=static -mode=diff
check "generated files" go run ./tools/generate -check

if ((${#failed[@]} > 0)); then
  printf 'tools/lint.sh: failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
