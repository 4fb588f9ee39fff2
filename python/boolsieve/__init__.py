"""Fit Boolean networks to perturbation data, test them, and find the experiments to do next.

    study = boolsieve.run("prior.sif", frame)
    study.verdict, study.experiments, study.edges

Each function is the command of its name. Its keywords are the command's flags, and it takes a data
frame, a graph or an earlier result wherever the command takes a file.
"""

# The command `boolsieve` starts through this package, so nothing is imported until it is asked for.
# __init__.pyi tells editors what there is.
_MODULES = {
    "_commands": "check cohorts control design example infer learn normalize predict refine run score "
    "simulate",
    "_jobs": "BoolsieveWarning IncompleteWarning",
    "_native": "Error InternalError Stopped __version__",
    "_networks": "Network",
    "_results": "Family Models Result Study load",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES.keys() - {"__version__"})


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return list(_HOMES)
