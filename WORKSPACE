# Marks the repository's root for projects that use it from a WORKSPACE file.
# Its own Go targets build with Bzlmod only: see MODULE.bazel.
workspace(name = "rules_rocm")
