"""Any sum of decision trees, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cartlens.values import Floats, Ints, Mask


class Splits(NamedTuple):
    """The distinct tests that the trees make. Split 0 is the leaves', and always holds."""

    column: Ints
    threshold: Floats  # numbers up to it go left
    missing_left: Mask
    category_set: Ints  # a row of `left_categories`, or -1 for a number
    left_categories: Mask  # sets × codes; the last code stands for all that follow


class Nodes(NamedTuple):
    """What the kernels walk. A tree's nodes are contiguous, and a leaf is its own child."""

    roots: Ints
    depths: Ints
    children: Ints  # nodes × (right, left), so that a split's outcome indexes it
    split: Ints
    column: Ints
    value: Floats
    cover: Floats  # the weight of the training rows that reached the node


@dataclass(frozen=True)
class Ensemble:
    """Trees laid end to end. Children count from their tree's root, and are -1 at a leaf.

    The model's raw output is the sum of the leaves that a row reaches, plus a constant.
    """

    sizes: Ints
    left: Ints
    right: Ints
    column: Ints
    threshold: Floats
    missing_left: Mask
    value: Floats
    cover: Floats
    category_set: Ints
    left_categories: Mask

    @cached_property
    def flattened(self) -> tuple[Splits, Nodes]:
        roots = np.cumsum(self.sizes) - self.sizes
        inner = np.flatnonzero(self.left >= 0)
        children = np.repeat(np.arange(len(self.left)), 2).reshape(-1, 2)
        own_root = np.repeat(roots, self.sizes)[inner, None]
        children[inner] = own_root + np.column_stack([self.right[inner], self.left[inner]])

        tests = (self.column, self.threshold, self.missing_left, self.category_set)
        inner = inner[np.lexsort([test[inner] for test in tests])]
        is_new = np.arange(len(inner)) == 0
        for test in tests:
            is_new[1:] |= test[inner[1:]] != test[inner[:-1]]
        split = np.zeros(len(self.left), dtype=np.uint32)
        split[inner] = np.cumsum(is_new)
        example = inner[is_new]
        splits = Splits(
            np.append(0, self.column[example]).astype(np.uint32),
            np.append(np.inf, self.threshold[example]).astype(np.float64),
            np.append(True, self.missing_left[example]).astype(bool),
            np.append(-1, self.category_set[example]).astype(np.int32),
            np.ascontiguousarray(self.left_categories, dtype=bool),
        )
        nodes = Nodes(
            roots.astype(np.uint32),
            _depths(roots, children, split),
            children.astype(np.uint32),
            split,
            np.where(split > 0, self.column, 0).astype(np.uint32),
            self.value.astype(np.float64),
            self.cover.astype(np.float64),
        )
        return splits, nodes


def _depths(roots: Ints, children: Ints, split: Ints) -> Ints:
    depths = np.zeros(len(roots), dtype=np.int64)
    tree, node = np.arange(len(roots)), roots
    while (inner := split[node] > 0).any():
        depths[tree[inner]] += 1
        tree, node = np.repeat(tree[inner], 2), children[node[inner]].ravel()
    return depths


def columns_on_one_path(nodes: Nodes, width: int) -> Mask:
    """Columns × columns: whether one is ever split on below the other."""
    inner = np.flatnonzero(nodes.split)
    parent = np.full(len(nodes.split), -1)
    parent[nodes.children[inner]] = inner[:, None]
    together = np.zeros((width, width), dtype=bool)
    node, above = inner, parent[inner]
    while (has_parent := above >= 0).any():
        node, above = node[has_parent], above[has_parent]
        together[nodes.column[node], nodes.column[above]] = True
        above = parent[above]
    return together | together.T
