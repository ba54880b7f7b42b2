"""The one place where a mass becomes a moisture. It imports nothing, so a tick may use it."""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Grams = TypeVar("Grams", float, "NDArray[np.float64]")


def moisture_of(net_g: Grams, dry_g: "Grams | float") -> Grams:
    """Grams of water for each gram of dry matter: the moisture on a dry basis."""
    return net_g / dry_g - 1
