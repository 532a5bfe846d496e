"""The features that make a compile faster. Each is on unless --features or a target's features attribute turns it off."""

visibility("private")

def speed_features(ctx):
    """Returns a struct with a bool for each feature, named without "hip_". docs/performance.md describes them."""
    return struct(**{
        name: "hip_" + name not in ctx.disabled_features
        for name in ["header_digest", "parallel_host", "precompile", "staged_compile", "worker"]
    })
