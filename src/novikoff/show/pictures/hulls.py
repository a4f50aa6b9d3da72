"""The crossing hulls of a conflict as plain coordinates, for Matplotlib and for the page."""

from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from novikoff.show.pictures.scene import Lines, Scene
from novikoff.show.pictures.subject import Subject


def hulls(proof: Any, scene: Scene) -> tuple[Lines, np.ndarray]:
    """Their outlines and their common point, in a view that is linear in x."""
    points, labels = scene.points, scene.subject.labels
    positive = labels[proof.rows] == 1
    common = (proof.weights * positive * proof.fit_intercept) @ points[proof.rows]
    if scene.view.kind == "line":  # the hulls are intervals, drawn between the two classes
        lift = 0.5 + 0.06 * (labels - 0.5) * proof.fit_intercept
        points, common[1] = np.column_stack([points[:, 0], lift]), 0.5
    return list(map(_outline, hull_corners(proof, scene.subject, points))), common


def hull_corners(proof: Any, rows: Subject, points: np.ndarray) -> list[np.ndarray]:
    """Of each class's conflicting rows, or without an intercept of y x for them all."""
    corners, labels = points[proof.rows], rows.labels[proof.rows]
    if proof.fit_intercept:
        return [corners[labels == 0], corners[labels == 1]]
    return [corners * (2 * labels - 1)[:, None]]


def _outline(points: np.ndarray) -> np.ndarray:
    if len(points) < 3:
        return points
    scaled = (points - points[0]) / np.where(spans := np.ptp(points, axis=0), spans, 1)
    return points[ConvexHull(scaled, qhull_options="QJ").vertices]  # QJ allows points on a line
