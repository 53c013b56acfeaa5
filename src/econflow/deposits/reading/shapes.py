"""Sort a column's cells by shape: the text with every digit turned into a 9.

Ten million amounts or dates have a few dozen shapes. So Python can think about each shape, and the digits,
which stand at the same places in all cells of a shape, are read as whole arrays.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from econflow.deposits.panel import Array

_NINES = bytes.maketrans(b"012345678", b"999999999")
# A column with more shapes holds prose. The rarest are not looked at, and so count as unreadable.
MAX_SHAPES = 5000


@dataclass(frozen=True)
class Shaped:
    shape: str
    rows: Array | slice
    cells: pa.StringArray

    def number(self, *spans: tuple[int, int], dtype: type = np.int32) -> Array:
        """The whole number that the digits within these spans of the shape spell, in each cell."""
        width = len(self.shape.encode())
        characters = _characters(self.cells).reshape(len(self.cells), width)
        value: Array = np.zeros(len(self.cells), dtype)
        for start, stop in spans:
            for index in range(start, stop):
                if self.shape[index] == "9":
                    value *= 10
                    value += characters[:, len(self.shape[:index].encode())] - np.uint8(48)
        return value


def by_shape(column: pa.ChunkedArray) -> Iterator[Shaped]:
    """The cells of a text column without nulls, in groups of one shape."""
    start = 0
    for chunk in column.chunks:
        stop = start + len(chunk)
        if len(chunk):
            offsets = _offsets(chunk)
            nines = pa.py_buffer(_characters(chunk).tobytes().translate(_NINES))
            shapes = pa.StringArray.from_buffers(len(chunk), pa.py_buffer(offsets - offsets[0]), nines)
            if pc.all(pc.equal(shapes, shapes[0])).as_py():
                yield Shaped(shapes[0].as_py(), slice(start, stop), chunk)
            else:
                encoded = shapes.dictionary_encode()
                codes = np.minimum(encoded.indices.to_numpy(), MAX_SHAPES).astype(np.int16)
                order = np.argsort(codes, kind="stable")
                groups = np.split(order, np.cumsum(np.bincount(codes))[:-1])
                for shape, rows in zip(encoded.dictionary[:MAX_SHAPES].to_pylist(), groups, strict=False):
                    yield Shaped(shape, rows + start, chunk.take(rows))
        start = stop


def _offsets(cells: pa.StringArray) -> Array:
    return np.frombuffer(cells.buffers()[1], np.int32)[cells.offset : cells.offset + len(cells) + 1]


def _characters(cells: pa.StringArray) -> Array:
    offsets = _offsets(cells)
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
