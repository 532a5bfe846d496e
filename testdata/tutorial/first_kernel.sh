#!/bin/bash
# Writes the files of the tutorial's section "A tested kernel" into the current directory, and sets
# Bazel up to run its test on the simulator. It is for the scripts of tools/e2e, which set RULES and TOOLS.
set -euo pipefail

# The first line of each code block is a comment that names its file.
awk '
  /^## / { in_section = /^## A tested kernel/ }
  /^```/ { file = ""; names_file = in_section && /^```(starlark|cpp|sh)/; next }
  names_file { file = $2; names_file = 0 }
  file { print > file }
' "$RULES/docs/tutorial.md"

cat >>.bazelrc <<END
build --@rules_rocm//bzl:targets=gfx90a --@rules_rocm//bzl:gpu=true --disk_cache=
test --run_under=$RULES/tools/simulate/run --test_env=RULES_ROCM_TOOLS=$TOOLS
END
