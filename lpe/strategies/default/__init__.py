"""The parts of the default strategy. They use only what any strategy can.

They lean on two ideas. Work that static data alone steers is done on fuel, and rolled back when
the fuel is gone. And a goal is generalised at once only if its characteristic tree says that
nothing is lost; otherwise it is given some time to settle.
"""

from lpe.strategies.default.fuel import StaticControl
from lpe.strategies.default.generalizing import MsgFromTheTop, OpenLists
from lpe.strategies.default.on_demand import OnDemand
from lpe.strategies.default.whistle import Patient
from lpe.strategies.strategy import Strategy

__all__ = ["DEFAULT", "MsgFromTheTop", "OnDemand", "OpenLists", "Patient", "StaticControl"]

DEFAULT = Strategy(
    unfold=StaticControl(),
    whistle=Patient(),
    generalize=MsgFromTheTop(),
    fold=OpenLists(),
    split=OnDemand(),
)
