"""The objects and anchors around the wearer, where the wearer looks and points, and what words refer to.

Start with `_references.py`. It reads the scene in `_scene.py` and the history of aims in `_aims.py`.
"""
