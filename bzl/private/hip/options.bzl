"""The few things that analysis must know of a rule's options. All else about them is decided in the actions."""

load(":private/tables.bzl", "OPTIONS_FOR_C", "OPTIONS_WITH_VALUE")

visibility("private")

def _split(words):
    """Returns a list of options, each a list of its one or two words."""
    options, awaits_value = [], False
    for word in words:
        if awaits_value:
            options[-1].append(word)
        else:
            options.append([word])
        awaits_value = not awaits_value and (word in OPTIONS_WITH_VALUE or word.startswith("-Xarch_"))
    return options

def options_for_c(words):
    """Returns the macros and include directories among clang's options, which any C compiler takes."""
    return [word for option in _split(words) if option[0].startswith(tuple(OPTIONS_FOR_C)) for word in option]

def uses_openmp(words):
    """Returns whether host code that is compiled with these options needs the OpenMP library."""
    last = [word for word in words if word in ["-fopenmp", "-fno-openmp"] or word.startswith("-fopenmp=")][-1:]
    return last not in [[], ["-fno-openmp"]]

def asks_for_debug_information(words):
    """Returns whether any of clang's or nvcc's options may turn debug information on."""
    return any([word.startswith(("-g", "-G", "--debug", "--device-debug", "-lineinfo", "--generate-line-info")) and word != "-g0" for word in words])
