"""One network, and many that are made one at a time."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, SupportsIndex, overload

from . import _native
from ._inputs import Input
from ._jobs import warn

if TYPE_CHECKING:
    import networkx


class Network(Input):
    """A Boolean network. It can stand for a model or a prior, and if it is of a family, for networks."""

    def __init__(self, native: _native.Network, row: Callable[[], bytes | None] | None = None) -> None:
        self._native, self._make_row = native, row

    @cached_property
    def _row(self) -> bytes | None:
        """The network as a `networks.csv`, which the commands for acyclic networks read."""
        return self._make_row() if self._make_row else None

    def __getstate__(self) -> dict[str, object]:
        return {"_native": self._native, "_row": self._row}

    @property
    def rules(self) -> dict[str, str | None]:
        """The rule of each species, such as `RAS and not AKT`. An input has none."""
        return dict(self._native.rules())

    @property
    def mse(self) -> float | None:
        """Its mean squared error, if it is from a family that was learned and not loaded."""
        return self._native.mse

    def formulas(self) -> dict[str, str]:
        """The formula of each species, such as `RAS & !AKT`, which `minibn.BooleanNetwork` takes.

        An input is its own formula. A name that BoolNet cannot hold is changed, with a warning.
        """
        formulas, renamed = self._native.formulas()
        if renamed:
            warn("the formulas spell " + ", ".join(f"`{old}` as {new}" for old, new in renamed))
        return dict(formulas)

    def to_networkx(self) -> networkx.MultiDiGraph[str]:
        """The graph of its regulations. Each edge has a `sign` of 1 or -1, and each node its `rule`."""
        import networkx

        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        graph.add_nodes_from((name, {"rule": rule}) for name, rule in self._native.rules())
        graph.add_edges_from(
            (source, target, {"sign": sign}) for source, target, sign in self._native.edges()
        )
        return graph

    def _as_input(self) -> bytes:
        return self._native.booleannet()

    def __eq__(self, other: object) -> bool:
        return self.rules == other.rules if isinstance(other, Network) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self._native.rules()))

    def __repr__(self) -> str:
        lines = [f"{name} = {rule}" for name, rule in self._native.rules() if rule is not None]
        return "\n".join(lines) or "<Network with no rule>"


class Networks:
    """Networks that can be iterated, indexed and sampled."""

    @property
    def _networks(self) -> _native.Networks:
        raise NotImplementedError

    def __len__(self) -> int:
        return self._networks.count

    def __bool__(self) -> bool:
        # `len` fails past 2**63.
        return self._networks.count > 0

    def __iter__(self) -> Iterator[Network]:
        return map(self._get, range(self._networks.count))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Network: ...
    @overload
    def __getitem__(self, index: slice) -> list[Network]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Network | list[Network]:
        indices = range(self._networks.count)
        if isinstance(index, slice):
            return [self._get(one) for one in indices[index]]
        return self._get(indices[index])

    def sample(self, n: int, seed: int | None = None) -> list[Network]:
        """Draws `n` different networks, each as likely as any other."""
        count, generator = self._networks.count, random.Random(seed if seed is None else operator.index(seed))
        if not 0 <= n <= count:
            raise ValueError(f"cannot draw {n} different networks from {count}")
        # `Random.sample` needs `len`.
        drawn: dict[int, None] = {}
        while len(drawn) < n:
            drawn[generator.randrange(count)] = None
        return [self._get(index) for index in drawn]

    def _get(self, index: int) -> Network:
        native = self._networks.get(index)
        assert native is not None
        return Network(native, partial(self._networks.row, index))
