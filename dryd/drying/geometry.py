"""The shapes that a piece of product may have, and the size that diffusion in each depends on."""

from collections.abc import Collection
from typing import NamedTuple

from dryd.drying.conditions import DIAMETER, FACES, THICKNESS
from dryd.errors import BadInput

SLAB = "slab"
SIZES = {SLAB: THICKNESS, "cylinder": DIAMETER, "sphere": DIAMETER, "cube": THICKNESS}
"""By shape, the condition that gives its size. A cube's thickness is its edge."""


class Geometry(NamedTuple):
    shape: str
    size_mm: float
    faces: int = 2  # that dry; only a slab can have 1

    @property
    def path_mm(self) -> float:
        """From the surface to the wettest point."""
        return self.size_mm / self.faces

    def __str__(self) -> str:
        size, path = f"{self.size_mm:g} mm", f"{self.path_mm:g} mm"
        faces = "both faces" if self.faces == 2 else "one face"
        return {
            SLAB: f"a slab that does not shrink, {size} thick and drying from {faces} (L = {path})",
            "cylinder": f"a long cylinder that does not shrink, {size} across (r = {path})",
            "sphere": f"a sphere that does not shrink, {size} across (r = {path})",
            "cube": f"a cube that does not shrink, {size} along each edge (L = {path})",
        }[self.shape]


def shape_named(text: object) -> str:
    if (shape := str(text).strip().lower().removesuffix("s")) not in SIZES:
        raise BadInput(f"dryd knows no shape {text!r}: there are {', '.join(SIZES)}")
    return shape


def check_stated(shape: str, stated: Collection[str]) -> None:
    """Refuses a size, among the conditions `stated`, that would go unused."""
    if shape == SLAB and DIAMETER in stated:
        raise BadInput("a diameter needs its shape: cylinder or sphere")
    if SIZES[shape] == DIAMETER and THICKNESS in stated:
        raise BadInput(f"a {shape} has a diameter, and no thickness")
    if shape != SLAB and FACES in stated:
        raise BadInput(f"a {shape} dries on all sides: the faces are for a slab")
