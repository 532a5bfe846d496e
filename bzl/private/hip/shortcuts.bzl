"""The ways in which a compile saves time. Each is on unless --features or a target's features turn it off."""

def shortcuts(ctx):
    """Returns a struct that says which are on. docs/speed.md describes them."""
    return struct(**{
        name: "hip_" + name not in ctx.disabled_features
        for name in ["header_digest", "parallel_host", "precompile", "staged_compile", "worker"]
    })
