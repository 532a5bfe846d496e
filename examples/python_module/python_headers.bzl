"""The headers of the python3 on PATH. A project with rules_python would use its current_py_cc_headers."""

def _python_headers_impl(ctx):
    found = ctx.execute(["python3", "-c", "import sysconfig; print(sysconfig.get_path('include'), end='')"])
    if found.return_code != 0 or not ctx.path(found.stdout + "/Python.h").exists:
        fail("python3 has no Python.h. On Debian, install python3-dev. " + found.stderr)
    ctx.symlink(found.stdout, "include")
    ctx.file("BUILD", """load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(name = "headers", hdrs = glob(["include/**/*.h"]), includes = ["include"], visibility = ["//visibility:public"])
""")

python_headers = repository_rule(implementation = _python_headers_impl, environ = ["PATH"])
