#!/bin/sh
# The tests' headers and bitcode are older than clang 23, and doctor knows the options that bridge that.
# This gives them to Bazel in .bazelrc, and writes them to the response file "cure".
set -e
cure=$(rocm_config doctor | sed -n 's/^  fix: .* add to HIPCC_COMPILE_FLAGS_APPEND: //p')
echo "common \"--repo_env=HIPCC_COMPILE_FLAGS_APPEND=${cure:?}\"" >>.bazelrc
echo "$cure" >cure
