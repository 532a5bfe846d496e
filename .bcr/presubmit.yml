# The registry's machines have no ROCm. There the rules must load, and wildcards must skip the HIP targets.
matrix:
  platform: [debian11, ubuntu2204]
  bazel: [7.x, 8.x, 9.x]
tasks:
  verify_targets:
    name: Build the ruleset's own targets
    platform: ${{ platform }}
    bazel: ${{ bazel }}
    build_targets:
      - "@rules_rocm//..."
bcr_test_module:
  module_path: e2e/smoke
  matrix:
    platform: [debian11, ubuntu2204]
    bazel: [7.x, 8.x, 9.x]
  tasks:
    smoke:
      name: Test a module that uses the ruleset
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      test_targets:
        - "//..."
