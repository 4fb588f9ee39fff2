"""A function for each command."""

from __future__ import annotations

import inspect
import io
import json
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ._calls import PARAMETERS, Call, Ended
from ._native import Parameter
from ._networks import Network
from ._results import Family, Models, Result, Study

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from . import _options
    from ._inputs import Prior, Rules, Table

Function = TypeVar("Function", bound=Callable[..., Any])


def command(function: Function) -> Function:
    """Adds the command's flags to the signature and the docstring, for completion and `help`."""
    signature = inspect.signature(function)
    own = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
    known = PARAMETERS[function.__name__].values()
    keywords = [
        inspect.Parameter(one.name, inspect.Parameter.KEYWORD_ONLY, default=default(one))
        for one in known
        if one.name not in signature.parameters
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *keywords])
    entries = "\n".join(map(describe, known))
    function.__doc__ = f"{inspect.getdoc(function)}\n\nParameters\n----------\n{entries}\n"
    return function


def default(parameter: Parameter) -> object:
    if parameter.is_switch:
        return False
    if parameter.default is None or parameter.name == "out":
        return None
    try:
        return json.loads(parameter.default)
    except ValueError:
        return parameter.default


# Where the help of a flag is not true of its keyword.
OWN_HELP = {
    "out": "Folder for the results [default: a temporary one]",
    "quiet": "Show no progress",
    "time_limit": "Stop after so many seconds, and give the best found so far with an IncompleteWarning",
}


def describe(parameter: Parameter) -> str:
    text = OWN_HELP.get(parameter.name, parameter.help).replace("can be repeated", "one or a list")
    text = re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), text)
    choices = [] if parameter.is_switch else parameter.choices
    kind = f" : {{{', '.join(choices)}}}" if choices else ""
    return f"{parameter.name}{kind}\n{textwrap.indent(textwrap.fill(text, 96), '    ')}"


def call(name: str, options: Mapping[str, Any], /, **arguments: object) -> tuple[str, Ended]:
    out = options.get("out")
    # Nobody would read a list in a temporary folder, and it can take far longer than the search.
    return name, Call.of(name, {**arguments, **options}).run(out, lists=False if out is None else None)


def as_networks(source: object) -> object:
    """A network of a family as a row of it, and anything else as it is."""
    return io.BytesIO(source._row) if isinstance(source, Network) and source._row else source


def by_behaviors(source: Any, setup: object) -> dict[str, object]:
    """The arguments of `design` and `predict`, for which a family is classified and brings its setup."""
    if isinstance(source, Study):
        behaviors, family = source._path("behaviors.csv"), source.family
        return {"behaviors": behaviors, "setup": family._setup if setup is None else setup}
    if isinstance(source, Family):
        return {
            "behaviors": io.BytesIO(source._behaviors),
            "setup": source._setup if setup is None else setup,
        }
    return {"behaviors": as_networks(source), "setup": setup}


@command
def run(prior: Prior, data: Table, time: float | None = None, **options: Unpack[_options.Run]) -> Study:
    """Fits a model, tests it on conditions that it has not seen, and ranks the experiments to do next.

    A keyword about the exact family or design, such as `fit`, `size` or `objective`, selects binary
    levels and the fewest experiments that tell all behaviours apart.
    """
    return Study(*call("run", options, prior=prior, data=data, time=time))


@command
def learn(prior: Prior, data: Table, time: float | None = None, **options: Unpack[_options.Learn]) -> Family:
    """Learns every network of a prior that fits the data about as well as the best."""
    return Family(*call("learn", options, prior=prior, data=data, time=time))


@command
def design(behaviors: Rules, setup: Rules | None = None, **options: Unpack[_options.Design]) -> Result:
    """Finds the fewest experiments that tell behaviours apart. They are in the result's `designs`.

    A `Family` or a `Study` needs no setup.
    """
    if options.get("suggest") and options.get("networks") is None and isinstance(behaviors, (Family, Study)):
        options["networks"] = behaviors.family if isinstance(behaviors, Study) else behaviors
    return Result(*call("design", options, **by_behaviors(behaviors, setup)))


@command
def predict(
    behaviors: Rules, setup: Rules | None = None, **options: Unpack[_options.Predict]
) -> pandas.DataFrame:
    """Predicts each readout under each perturbation.

    A `Study` or a results folder gives values with intervals. A `Family`, which needs no setup, or a
    table of networks gives the share of networks in which each readout is on.
    """
    is_study = isinstance(behaviors, Study)
    arguments = {"behaviors": behaviors, "setup": setup} if is_study else by_behaviors(behaviors, setup)
    return Result(*call("predict", options, **arguments)).table("predictions")


@command
def control(networks: Rules, scenarios: Table | None = None, **options: Unpack[_options.Control]) -> Result:
    """Finds the interventions that reach a goal. They are in the result's `strategies`.

    From a `Study`, they are ranked by their probability of reaching it. From a `Family`, which brings its
    setup, they are all the minimal ones that reach it in every network.
    """
    if isinstance(networks, Family) and options.get("setup") is None:
        options["setup"] = networks._setup
    return Result(*call("control", options, networks=as_networks(networks), scenarios=scenarios))


@command
def simulate(
    model: Rules, conditions: Table | None = None, **options: Unpack[_options.Simulate]
) -> pandas.DataFrame:
    """Simulates a network in random order, and gives the share of replicates in which each species ends on.

    With `trajectory` it gives the shares after every round, and with `attractors` the minimal trap spaces.
    """
    result = Result(*call("simulate", options, model=model, conditions=conditions))
    return result.table(
        next(name for name in ["attractors", "trajectory", "simulation"] if name in result.tables)
    )


@command
def infer(prior: Prior | None, conditions: Table, **options: Unpack[_options.Infer]) -> Models:
    """Infers the rules of a network with feedback: those with the best p-score."""
    return Models(*call("infer", options, prior=prior, conditions=conditions))


@command
def refine(
    model: Prior, observations: Table, time: float | None = None, **options: Unpack[_options.Refine]
) -> Models:
    """Refines the rules of a model with feedback, so that its attractors agree with observations.

    From a prior and measurements, it learns networks that may keep their loops.
    """
    return Models(*call("refine", options, model=model, observations=observations, time=time))


@command
def score(
    networks: Rules, data: Table, time: float | None = None, **options: Unpack[_options.Score]
) -> Result:
    """Scores a study, a family or a network on data, and shows where it fails."""
    is_acyclic = options.get("dynamics") in (None, "acyclic")
    source = as_networks(networks) if is_acyclic else networks
    return Result(*call("score", options, networks=source, data=data, time=time))


@command
def cohorts(prior: Prior, data: Table | Iterable[Table], **options: Unpack[_options.Cohorts]) -> Result:
    """Fits a model to each cell line or patient, and says which edges differ beyond chance."""
    return Result(*call("cohorts", options, prior=prior, data=data))


@command
def check(prior: Prior, data: Table, time: float | None = None, **options: Unpack[_options.Check]) -> Result:
    """Shows how a prior and data are understood, and how large the search would be."""
    return Result(*call("check", options, prior=prior, data=data, time=time))


@command
def normalize(data: Table, **options: Unpack[_options.Normalize]) -> pandas.DataFrame:
    """Turns raw measurements into values in [0, 1], as binary levels need them."""
    return Result(*call("normalize", options, data=data)).table("normalized")


def example(out: str | os.PathLike[str] = "out") -> Path:
    """Writes the bundled examples to `signalling` and `wynn-2018` in the folder `out`, and gives that."""
    call("example", {"out": out})
    return Path(out).expanduser()
