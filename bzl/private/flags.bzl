"""Rules for build flags. They replace skylib's, so that users need not depend on skylib."""

load(":private/messages.bzl", "fail_with_fix")
load(":private/names.bzl", "display_repository", "repository_of")

visibility("private")

FlagInfo = provider("The value of a flag.", fields = ["value"])

# A newer Bazel may reset a flag in the exec configuration unless its scope is universal. A tool needs the same toolkit as its users.
_ATTRS = {"scope": attr.string(default = "universal")}

def flag_name(label):
    """Returns a flag as a user would type it, without the canonical name of its repository."""
    repository = display_repository(repository_of(label))
    return "--{}//{}:{}".format("@" + repository if repository else "", label.package, label.name)

def _flag_impl(ctx):
    value = ctx.build_setting_value
    if getattr(ctx.attr, "values", None) and value not in ctx.attr.values:
        fail_with_fix("{} is {}".format(flag_name(ctx.label), repr(value)), "use one of " + ", ".join(ctx.attr.values))
    return [FlagInfo(value = value)]

bool_flag = rule(implementation = _flag_impl, attrs = _ATTRS, build_setting = config.bool(flag = True))

int_flag = rule(implementation = _flag_impl, attrs = _ATTRS, build_setting = config.int(flag = True))

string_flag = rule(implementation = _flag_impl, attrs = _ATTRS | {"values": attr.string_list()}, build_setting = config.string(flag = True))

repeated_flag = rule(implementation = _flag_impl, attrs = _ATTRS, build_setting = config.string(flag = True, allow_multiple = True))

def _has_label_impl(ctx):
    return [config_common.FeatureFlagInfo(value = str(ctx.attr.flag.label == ctx.attr.expected.label))]

has_label = rule(
    implementation = _has_label_impl,
    doc = "Tells a config_setting whether a label_flag has some value. By itself that fails if the value is a file.",
    attrs = {"expected": attr.label(), "flag": attr.label(allow_files = True)},
)
