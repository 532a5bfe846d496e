fail("""

--config=rocm was used in a build that is not configured for GPUs: ROCm is off.
  fix: add this line to .bazelrc, on Linux: build --repo_env=TF_NEED_ROCM=1
""")
