"""The types of the keywords, in the groups that the commands share. Only type checkers import this."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

if TYPE_CHECKING:
    from ._inputs import Folder, Prior, Rules, Table


class Global(TypedDict, total=False):
    out: str | os.PathLike[str] | None
    quiet: bool
    threads: int | None
    time_limit: float | None
    verify: bool


class Columns(Global, total=False):
    sheet: str | None
    cell_line: str | None
    aliases: Table | None
    inert: Iterable[str]


class Setup(Global, total=False):
    setup: Rules | None


class Relations(Global, total=False):
    relation: Iterable[str]


class Data(Columns, Setup, total=False):
    any_dose: bool
    clip: bool


class Inputs(Data, Relations, total=False):
    max_path: int | None


class Conditions(Data, total=False):
    time: float | None


class Seed(Global, total=False):
    seed: int


class Row(Global, total=False):
    row: int | None


class Scale(Global, total=False):
    scale: Literal["unit", "linear", "log"] | None


class Check(Inputs, total=False):
    length: int
    compression: Literal["graph", "caspo"]
    factor: int
    discretization: Literal["round", "floor", "ceil"]
    require: Iterable[str]
    forbid: Iterable[str]
    always_on: Iterable[str]


class Fitting(Check, Scale, Seed, total=False):
    levels: Literal["fitted", "binary"] | None
    extra_edges: Prior | None
    fit: float | None
    size: int | None


class Learning(Fitting, total=False):
    max_mse: float | None
    optimum: Table | Folder | None
    explain_edges: bool


class Cues(Global, total=False):
    stimuli: int | None
    inhibitors: int | None


class Predict(Columns, total=False):
    list: Table | None


class Designing(Predict, Cues, total=False):
    nexp: int | None
    done: Table | Iterable[Table]
    objective: Literal["differences", "pairs", "entropy"] | None
    relax: bool
    redundancy: int
    lab: Table | None
    budget: float | None
    distinct_inhibitors: int | None
    fewest_inhibitors: bool
    fewest_readouts: bool
    inhibitors_first: bool
    method: Literal["sat", "branch-and-bound"] | None
    suggest: bool
    max_designs: int


class Sampling(Seed, total=False):
    replicates: int | None
    rounds: int | None


class Scoring(Sampling, total=False):
    max_replicates: int
    bins: Sequence[float] | str


class Dynamics(Scoring, total=False):
    dynamics: Literal["acyclic", "async", "attractors"]


class Run(Learning, Designing, total=False):
    add: Table | Iterable[Table]
    previous: Folder | None
    plate: Literal[24, 48, 96, 384] | None
    max_networks: int
    ladder: float | None


class Learn(Learning, total=False):
    count: bool
    write_wcnf: str | os.PathLike[str] | None
    cross_validate: int | None
    bootstrap: int | None
    permutations: int | None


class Design(Designing, Dynamics, total=False):
    networks: Rules | None
    hold: int
    holdable: Iterable[str] | None


class Control(Setup, total=False):
    like: Folder | None
    size: int
    allow_constraints: bool
    allow_goals: bool
    druggable: Iterable[str]


class Simulate(Conditions, Sampling, Row, total=False):
    mode: Literal["async", "sync", "rank"]
    trajectory: bool
    as_conditions: bool
    readouts: Iterable[str]
    attractors: bool
    max_attractors: int


class Infer(Conditions, Scoring, Relations, total=False):
    search: Literal["exhaustive", "genetic"] | None
    max_models: int
    max_space: float
    signs: bool
    require_rules: bool
    max_regulators: int | None
    constraints: Table | None
    population: int
    generations: int
    runs: int
    mutation: float
    tournament: int


class Knowledge(Row, total=False):
    prior: Prior | None
    config: Rules | None


class Refine(Inputs, Knowledge, Scale, Seed, total=False):
    runs: int
    no_cross_validation: bool


class Score(Check, Knowledge, Dynamics, total=False):
    pass


class Cohorts(Fitting, Cues, total=False):
    groups: Table | None
    time: float | None
    top: int | None


class Normalize(Columns, Setup, Relations, total=False):
    input: Literal["intensity", "log2"]
    mode: Literal["time", "control"]
    ec50: float
    hill: float
    noise: float
    detection: float | None
    saturation: float | None
    keep_signs: bool
    prior: Prior | None
