"""HashLife: a quadtree with shared nodes, each of which caches its own future.

A node of level L is a square with a side of 2**L cells, and is identified by an index. Index 0 is
empty space, at any level. A leaf is one integer, with its rows and planes spaced out so that four
leaves combine into a tile by shifts alone. The firmware's rule core steps a tile as the three words
`tile << width`, `tile` and `tile >> width`.
"""

import operator
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from typing import Any, override

from host_sim.life.bit_planes import merge_planes, pack_field, unpack_field
from host_sim.life.generation import (
    NON_DEAD_STATE,
    ProgressCallback,
    SeekableGeneration,
    SizeLimitError,
    ignore_progress,
)
from host_sim.life.pattern import BoundingBox, Pattern, crop_pattern, merge_boxes, split_rows
from host_sim.life.rules import Rule
from ledlife.life import Life

MAX_NODE_COUNT = 1_500_000  # for a rule of two states; about 500 MB
_LEAF_LEVEL = 4
_LEAF_SIDE = 1 << _LEAF_LEVEL
_TILE_SIDE = 2 * _LEAF_SIDE
_TILE_BITS = _TILE_SIDE * _TILE_SIDE  # in each plane
_PLANE_MASK = (1 << _TILE_BITS) - 1
_LOWER_HALF_SHIFT = _LEAF_SIDE * _TILE_SIDE
_CENTRE_SHIFT = (_LOWER_HALF_SHIFT + _LEAF_SIDE) // 2
_LEAF_MASK = int(("1" * _LEAF_SIDE).zfill(_TILE_SIDE) * _LEAF_SIDE, 2)
_QUADRANTS = (0, 0), (0, 1), (1, 0), (1, 1)  # the row and column of each child


class NodeStore:
    """The nodes of one pattern's evolution under `rule`."""

    def __init__(self, rule: Rule) -> None:
        self._life = Life(_TILE_BITS, 3, wrap=False, rule=str(rule), halo=True)
        self._plane_shifts = range(0, rule.plane_count * _TILE_BITS, _TILE_BITS)
        self._max_node_count = 4 * MAX_NODE_COUNT // (3 + rule.plane_count)  # planes enlarge a leaf
        self._contents: list[Any] = [(0, 0, 0, 0)]  # a leaf's bits, or the indices of four children
        self._index_by_content: dict[Any, int] = {0: 0, (0, 0, 0, 0): 0}
        self._results: dict[int, dict[int, int]] = defaultdict(dict)  # by step exponent and node
        self.count_cells = cache(self._count_cells)
        self.find_bounding_box = cache(self._find_bounding_box)

    def _intern_node(self, content: int | tuple[int, ...]) -> int:
        """Return the index of the node that has `content`, which is added if it is new."""
        node = self._index_by_content.get(content)
        if node is None:
            node = self._index_by_content[content] = len(self._contents)
            self._contents.append(content)
            if node > self._max_node_count:
                raise SizeLimitError(
                    f"The pattern is too chaotic for the cache of {self._max_node_count:,} nodes. "
                    "Use a smaller -g, or a grid with --size."
                )
        return node

    def build_tree(self, pattern: Pattern, level: int) -> int:
        """Return a node of `level` that has `pattern` in its top left corner."""
        nodes = {}
        rows = list(pattern.iterate_rows())
        for top in range(0, pattern.height, _LEAF_SIDE):
            band = rows[top : top + _LEAF_SIDE]
            columns = {n // _LEAF_SIDE for n in _list_occupied_columns(band)}
            for col in columns:
                pieces = (row[col * _LEAF_SIDE : (col + 1) * _LEAF_SIDE] for row in band)
                states = b"".join(piece.ljust(_TILE_SIDE, b"\0") for piece in pieces)
                planes = pack_field(states, len(states), len(self._plane_shifts))
                nodes[top // _LEAF_SIDE, col] = self._create_leaf(planes)
        for _ in range(_LEAF_LEVEL, level):
            nodes = {
                (row, col): self._intern_node(
                    tuple(nodes.get((2 * row + r, 2 * col + c), 0) for r, c in _QUADRANTS)
                )
                for row, col in {(row // 2, col // 2) for row, col in nodes}
            }
        return nodes.get((0, 0), 0)

    def _create_leaf(self, planes: list[int]) -> int:
        pairs = zip(planes, self._plane_shifts, strict=True)
        return self._intern_node(sum((plane & _LEAF_MASK) << shift for plane, shift in pairs))

    def _split_planes(self, bits: int) -> list[int]:
        return [bits >> shift & _PLANE_MASK for shift in self._plane_shifts]

    def pad_node(self, node: int) -> int:
        """Return the node of the next level that has `node` at its centre."""
        nw, ne, sw, se = self._contents[node]
        children = (0, 0, 0, nw), (0, 0, ne, 0), (0, sw, 0, 0), (se, 0, 0, 0)
        return self._intern_node(tuple(map(self._intern_node, children)))

    def get_centre(self, node: int, level: int) -> int:
        """Return the node of the next lower level at the centre of `node`."""
        if level == _LEAF_LEVEL + 1:
            return self._step_tile(node, 0)
        nw, ne, sw, se = map(self._contents.__getitem__, self._contents[node])
        return self._intern_node((nw[3], ne[2], sw[1], se[0]))

    def advance_node(self, node: int, level: int, exponent: int) -> int:
        """Return the centre of `node` after 2**`exponent` generations, at most 2**(`level` - 2)."""
        if not node:
            return 0
        results = self._results[exponent]
        if node not in results:
            if level == _LEAF_LEVEL + 1:
                results[node] = self._step_tile(node, 1 << exponent)
            else:
                results[node] = self._advance_children(node, level - 1, exponent)
        return results[node]

    def _advance_children(self, node: int, child_level: int, exponent: int) -> int:
        """Advance nine overlapping squares, and then the four squares that their centres form."""
        intern, advance = self._intern_node, self.advance_node
        children = self._contents[node]
        nw, ne, sw, se = map(self._contents.__getitem__, children)
        squares = (
            *(children[0], intern((nw[1], ne[0], nw[3], ne[2])), children[1]),
            intern((nw[2], nw[3], sw[0], sw[1])),
            intern((nw[3], ne[2], sw[1], se[0])),
            intern((ne[2], ne[3], se[0], se[1])),
            *(children[2], intern((sw[1], se[0], sw[3], se[2])), children[3]),
        )
        if exponent > child_level - 2:  # each stage takes half of the generations
            exponent -= 1
            centres = [advance(square, child_level, exponent) for square in squares]
        else:
            centres = [self.get_centre(square, child_level) for square in squares]
        quadrants = [intern((*centres[n : n + 2], *centres[n + 3 : n + 5])) for n in (0, 1, 3, 4)]
        return intern(tuple([advance(quadrant, child_level, exponent) for quadrant in quadrants]))

    def _step_tile(self, node: int, step_count: int) -> int:
        """Return the centre of four leaves after `step_count` generations.

        The edge cells have false neighbours, but that error spreads only one cell per generation.
        """
        nw, ne, sw, se = (leaf and self._contents[leaf] for leaf in self._contents[node])
        tile = nw | ne << _LEAF_SIDE | (sw | se << _LEAF_SIDE) << _LOWER_HALF_SHIFT
        planes = self._split_planes(tile)
        field = [0, 0, 0] * len(planes)
        for _ in range(step_count):
            field[1::3] = planes
            field[0], field[2] = planes[0] << _TILE_SIDE, planes[0] >> _TILE_SIDE
            planes = self._life.step(field)[1::3]
        return self._create_leaf([plane >> _CENTRE_SHIFT for plane in planes])

    def _count_cells(self, node: int, level: int) -> int:
        if not node:
            return 0
        if level > _LEAF_LEVEL:
            return sum(self.count_cells(child, level - 1) for child in self._contents[node])
        [occupied] = merge_planes(self._split_planes(self._contents[node]), 1)
        return occupied.bit_count()

    def _find_bounding_box(self, node: int, level: int) -> BoundingBox:
        """Return the box of the cells of `node`, relative to its top left corner."""
        if level == _LEAF_LEVEL:
            return crop_pattern(0, 0, _TILE_SIDE, self._unpack_leaf(node)).bounding_box
        return merge_boxes(
            self.find_bounding_box(child, level - 1).translate(row, col)
            for child, row, col in self._iterate_children(node, level)
        )

    def iterate_runs(
        self, node: int, level: int, top: int, left: int
    ) -> Iterator[tuple[int, int, bytes]]:
        """Yield the row, first column and states of each row of each leaf that has cells."""
        if level == _LEAF_LEVEL:
            for row, states in enumerate(split_rows(self._unpack_leaf(node), _TILE_SIDE), top):
                yield row, left, states[:_LEAF_SIDE]
        else:
            for child, row, col in self._iterate_children(node, level):
                yield from self.iterate_runs(child, level - 1, top + row, left + col)

    def _iterate_children(self, node: int, level: int) -> Iterator[tuple[int, int, int]]:
        """Yield each child that has cells, with its row and column offset in `node`."""
        for child, (row, col) in zip(self._contents[node], _QUADRANTS, strict=True):
            if child:
                yield child, row << level - 1, col << level - 1

    def _unpack_leaf(self, leaf: int) -> bytes:
        planes = self._split_planes(self._contents[leaf])
        return unpack_field(planes, _LOWER_HALF_SHIFT, len(planes))


def _list_occupied_columns(rows: list[bytes]) -> list[int]:
    merged = reduce(operator.or_, map(int.from_bytes, rows)).to_bytes(len(rows[0]))
    return [match.start() for match in NON_DEAD_STATE.finditer(merged)]


class HashLifeGeneration(SeekableGeneration):
    def __init__(
        self, number: int, store: NodeStore, root: int, level: int, centre: tuple[int, int]
    ) -> None:
        """Wrap `root`, a node of `level` whose centre is at the row and column `centre`."""
        self.number = number
        self._store, self._root, self._level, self._centre = store, root, level, centre
        self._top, self._left = (coordinate - (1 << level - 1) for coordinate in centre)

    @property
    @override
    def population(self) -> int:
        return self._store.count_cells(self._root, self._level)

    @override
    def iterate_runs(self) -> Iterator[tuple[int, int, bytes]]:
        return self._store.iterate_runs(self._root, self._level, self._top, self._left)

    @override
    def get_bounding_box(self) -> BoundingBox:
        box = self._store.find_bounding_box(self._root, self._level)
        return box.translate(self._top, self._left) if box.width else box

    @override
    def advance(
        self, count: int, on_progress: ProgressCallback = ignore_progress
    ) -> HashLifeGeneration:
        store, root, level, number = self._store, self._root, self._level, self.number
        for exponent in reversed(range(count.bit_length())):
            if count >> exponent & 1:
                # The cells must start in the root's centre, and have no time to leave the root.
                while level < exponent + 2 or root != store.pad_node(store.get_centre(root, level)):
                    root, level = store.pad_node(root), level + 1
                root = store.advance_node(store.pad_node(root), level + 1, exponent)
                number += 1 << exponent
                on_progress(number)
        return HashLifeGeneration(number, store, root, level, self._centre)


def create_hashlife_generation(pattern: Pattern, rule: Rule, number: int = 0) -> HashLifeGeneration:
    level = max(max(pattern.width, pattern.height).bit_length(), _LEAF_LEVEL + 2)
    store, half_side = NodeStore(rule), 1 << level - 1
    centre = pattern.top + half_side, pattern.left + half_side
    return HashLifeGeneration(number, store, store.build_tree(pattern, level), level, centre)
