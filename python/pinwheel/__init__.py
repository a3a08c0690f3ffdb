"""Self-organising cortical maps: a thin layer over libpinwheel.

import pinwheel

with pinwheel.Simulation("gcal", {"cortex_density": 24}) as sim:
    sim.run(until=100)
    v1 = sim.activity("V1")
"""

from ._files import analyse, diff, figures, info, plot
from ._library import load_plugin, models, protocols, version
from ._maps import Map, read_maps
from ._model import Projection, Sheet, check, expand
from ._native import Error, InputError
from ._simulation import Simulation

__all__ = [
    "Error",
    "InputError",
    "Map",
    "Projection",
    "Sheet",
    "Simulation",
    "analyse",
    "check",
    "diff",
    "expand",
    "figures",
    "info",
    "load_plugin",
    "models",
    "plot",
    "protocols",
    "read_maps",
    "version",
]
