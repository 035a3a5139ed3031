"""Finds the object that a ray meets, for clients that send rays and do no hit test of their own."""

from collections.abc import Iterable

import numpy as np

from holovoice.runtime.messages._aim import Aim
from holovoice.runtime.messages._requests import Anchor, SceneItem

DEFAULT_RADIUS_M = 0.1


class RayCaster:
    """Intersects rays with the bounding spheres of a scene's items. An anchor has one only if it gives a radius."""

    def __init__(self, items: Iterable[SceneItem]) -> None:
        self._items = [each for each in items if each.position and (each.radius or not isinstance(each, Anchor))]
        self._centres = np.array([each.position for each in self._items]).reshape(-1, 3)
        self._radii = np.array([DEFAULT_RADIUS_M if each.radius is None else each.radius for each in self._items])

    def cast(self, aim: Aim) -> Aim:
        """Give a ray that names no object the nearest one that it meets."""
        if not aim.ray or aim.object is not None or not (length := np.linalg.norm(aim.ray.direction)):
            return aim
        direction = np.array(aim.ray.direction) / length
        offsets = self._centres - aim.ray.origin
        along = offsets @ direction
        discriminant = self._radii**2 - (offsets**2).sum(axis=1) + along**2
        distances = np.where((discriminant >= 0) & (along > 0), along - np.sqrt(discriminant.clip(0)), np.inf)
        if not np.isfinite(distances).any():
            return aim
        x, y, z = (aim.ray.origin + direction * max(0, distances.min())).round(4).tolist()
        return Aim(self._items[distances.argmin()].id, aim.point or (x, y, z), aim.ray)
