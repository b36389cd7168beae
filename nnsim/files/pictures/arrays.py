"""Pictures in NumPy's .npz and in MNIST's IDX. Nothing is unpickled, and no size is believed before it is checked."""

import math
import re
import struct
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from nnsim.errors import NnsimError
from nnsim.files.pictures.folders import side_named
from nnsim.files.pictures.forms import Member, opened_idx
from nnsim.files.pictures.haul import TRAIN
from nnsim.files.pictures.stacks import Stack, square_shape
from nnsim.files.tables.cells import listed, quoted
from nnsim.model import limits

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_LABELS = re.compile(r"(?i)(?<![a-z])y(?![a-z])|^y(train|test|val)|label|target")


def _values(stream: IO[bytes], shape: Sequence[int], kind: np.dtype[Any], is_fortran: bool = False) -> NDArray[Any]:
    limits.FILE_BYTES.check(size := math.prod(max(side, 1) for side in shape) * max(kind.itemsize, 1))
    if min(shape, default=0) < 0 or len(content := stream.read(size)) < math.prod(shape) * kind.itemsize:
        raise NnsimError("It is cut short.")
    return np.frombuffer(content, kind, math.prod(shape)).reshape(shape, order="F" if is_fortran else "C")


def _npy(member: Member) -> NDArray[Any] | None:
    """None for Python objects."""
    with member.open() as stream:
        is_first = np.lib.format.read_magic(stream) == (1, 0)
        header = np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
        shape, is_fortran, kind = header(stream)
        return None if kind.hasobject or not kind.itemsize else _values(stream, shape, kind, is_fortran)


def _side(name: str) -> int:
    return side_named(re.sub(r"(?i)^[xy](?=[tv])", "", name)) or TRAIN


def npz_stacks(members: Sequence[Member]) -> list[Stack]:
    """With names such as x_train and y_train, images and labels, or none."""
    limits.Limit(40, "arrays in an .npz file").check(len(members))
    limits.SAVED_BYTES._replace(what="bytes in an .npz file, unpacked (1 GB)").check(sum(m.size for m in members))
    read = {member.parts[-1].removesuffix(".npy"): _npy(member) for member in members}
    arrays = {name: values for name, values in read.items() if values is not None and values.ndim}
    found = []
    for side in sorted({_side(name) for name in arrays}):
        own = {name: values for name, values in arrays.items() if _side(name) == side}
        stacks = [
            values
            for name, values in own.items()
            if not _LABELS.search(name) and (values.ndim > 2 or (values.ndim == 2 and square_shape(values.shape[1])))
        ]
        if not stacks:
            continue
        pixels = max(stacks, key=lambda values: (values.size, values.ndim))
        named = [values for name, values in own.items() if _LABELS.search(name) and "name" not in name.lower()]
        fitting = [values for values in own.values() if values.size < pixels.size and len(values) == len(pixels)]
        if len(labels := named or fitting) > 1:
            raise NnsimError(f"Several of its arrays could be the labels: {listed(list(own))}. Keep one, called y.")
        found.append(Stack(pixels, labels[0] if labels else None, side))
    if len(arrays) < len(read) and not any(stack.labels is not None for stack in found):
        objects = listed([name for name in read if name not in arrays])
        raise NnsimError(f"{objects} holds Python objects, which are not safe to open. Save numbers or text.")
    if not found:
        raise NnsimError(f"None of its arrays is a stack of pictures: {listed(list(read))}.")
    return [stack for stack in found if stack.labels is not None] or found


def _idx(member: Member) -> NDArray[Any]:
    with member.open() as packed, opened_idx(packed) as stream:
        zeros, kind, axes = struct.unpack(">HBB", stream.read(4))
        if zeros or kind not in _IDX_TYPES or not 1 <= axes <= 4:
            raise NnsimError(f"{quoted(member.name)} is no IDX file.")
        return _values(stream, struct.unpack(f">{axes}I", stream.read(4 * axes)), np.dtype(_IDX_TYPES[kind]))


def _stem(member: Member) -> str:
    """What the names of a pair of files share."""
    return re.sub(r"images?|labels?|idx\d?|ubyte|gz$|[^a-z0-9]", "", member.parts[-1].lower())


def idx_stacks(chosen: Sequence[Member], beside: Sequence[Member]) -> list[Stack]:
    """For each of the chosen files, whether of pictures or of labels, the pair that it belongs to."""
    found = []
    for stem in dict.fromkeys(map(_stem, chosen)):
        pair = {"label" in m.parts[-1].lower(): m for m in (*beside, *chosen) if _stem(m) == stem}
        if False not in pair:
            raise NnsimError(f"{quoted(pair[True].name)} holds labels, and no file of pictures is beside it.")
        pixels, labels = _idx(pair[False]), _idx(pair[True]) if True in pair else None
        found.append(Stack(pixels, labels, side_named(pair[False].parts[-1]) or TRAIN))
    if len({stack.side for stack in found}) < len(found):
        raise NnsimError("It holds several sets of IDX files. Open one of those files.")
    return sorted((stack for stack in found if stack.labels is not None), key=lambda stack: stack.side) or found
