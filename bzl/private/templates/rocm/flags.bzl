"""Build flags, so that users need no skylib."""

FlagInfo = provider("The value of a flag.", fields = ["value"])

def _flag_impl(ctx):
    value = ctx.build_setting_value
    if getattr(ctx.attr, "values", None) and value not in ctx.attr.values:
        fail("--{} is {}: use one of {}".format(ctx.label, repr(value), ", ".join(ctx.attr.values)))
    return [FlagInfo(value = value)]

bool_flag = rule(implementation = _flag_impl, build_setting = config.bool(flag = True))

string_flag = rule(implementation = _flag_impl, attrs = {"values": attr.string_list()}, build_setting = config.string(flag = True))

repeated_flag = rule(implementation = _flag_impl, build_setting = config.string(flag = True, allow_multiple = True))
