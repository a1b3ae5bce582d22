"""A node's position setter, compiled as a CPython function.

Setting one position is the commonest edit, and in Python its checks and stores cost over twice what they do
here. A call through Numba's dispatcher would cost more still, so this is a bare C function. It uses only
CPython's documented calls, holds the GIL, and hands every case but the usual one to the plain setter.
"""

import ctypes
import math
import struct
from collections.abc import Callable
from functools import cache
from types import MemberDescriptorType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sightcull._kernels.compiler import c_function, helper
from sightcull._kernels.node_layout import AUTHORED

_OBJECT, _SIZE, _INT = types.voidptr, types.intp, types.intc
_WORDS = types.CPointer(_SIZE)

_is_instance = types.ExternalFunction("PyObject_IsInstance", _INT(_OBJECT, _OBJECT))
_tuple_size = types.ExternalFunction("PyTuple_Size", _SIZE(_OBJECT))
_item = types.ExternalFunction("PyTuple_GetItem", _OBJECT(_OBJECT, _SIZE))
_as_float = types.ExternalFunction("PyFloat_AsDouble", types.float64(_OBJECT))
_as_size = types.ExternalFunction("PyLong_AsSsize_t", _SIZE(_OBJECT))
_as_pointers = types.ExternalFunction("PyBytes_AsString", types.CPointer(_OBJECT)(_OBJECT))
_get_buffer = types.ExternalFunction("PyObject_GetBuffer", _INT(_OBJECT, _WORDS, _INT))
_release_buffer = types.ExternalFunction("PyBuffer_Release", types.void(_WORDS))
_set_add = types.ExternalFunction("PySet_Add", _INT(_OBJECT, _OBJECT))
_call = types.ExternalFunction("PyObject_Vectorcall", _OBJECT(_OBJECT, types.CPointer(_OBJECT), _SIZE, _SIZE))
_thread = types.ExternalFunction("PyThread_get_thread_ident", _SIZE())
_error = types.ExternalFunction("PyErr_Occurred", _OBJECT())
_clear_error = types.ExternalFunction("PyErr_Clear", types.void())
_hold = types.ExternalFunction("Py_IncRef", types.void(_OBJECT))
_drop = types.ExternalFunction("Py_DecRef", types.void(_OBJECT))  # it accepts NULL

# Constants of CPython's stable ABI.
_METH_FASTCALL, _TP_DESCR_GET, _WRITABLE, _BUFFER_LENGTH = 0x80, 54, 1, 2
# Places in the table of addresses that the function is bound to.
_PLAIN, _NONE, _TUPLE, _SLOT_READER, _DESK, _ROW, _RECORDS, _TARGET, _TOUCHED, _WRITER = range(10)
assert AUTHORED.fields is not None and AUTHORED.fields["position"][1] == 0
_RECORD_BYTES, _KIND = AUTHORED.itemsize, AUTHORED.fields["kind"][1]


@intrinsic  # type: ignore[untyped-decorator]
def _exists(_: Any, pointer: Any) -> Any:
    return types.boolean(_OBJECT), lambda context, builder, _, args: cgutils.is_not_null(builder, args[0])


@intrinsic  # type: ignore[untyped-decorator]
def _new_buffer(_: Any) -> Any:
    """Room on the stack for a Py_buffer."""
    return _WORDS(), lambda context, builder, _, args: cgutils.alloca_once(builder, cgutils.intp_t, 16)


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_: Any, address: Any, kind: Any) -> Any:
    pointer = types.CPointer(kind.instance_type)
    return pointer(_SIZE, kind), lambda context, builder, _, args: builder.inttoptr(
        args[0], context.get_value_type(pointer)
    )


@intrinsic  # type: ignore[untyped-decorator]
def _call_reader(_: Any, reader: Any, slot: Any, owner: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(cgutils.voidptr_t, [cgutils.voidptr_t] * 3)
        return builder.call(builder.bitcast(args[0], kind.as_pointer()), [*args[1:], cgutils.voidptr_t(None)])

    return _OBJECT(_OBJECT, _OBJECT, _OBJECT), build


@helper
def _read(table: Any, slot: int, owner: Any) -> Any:
    """A new reference to a slot's value. NULL if the owner is, or lacks the slot, as `Gone` does."""
    if not _exists(owner):
        return owner
    value = _call_reader(table[_SLOT_READER], table[slot], owner)
    if not _exists(value):
        _clear_error()
    return value


@helper
def _coordinate(value: Any, axis: int) -> Any:
    number = _as_float(_item(value, axis))
    if number == -1 and _exists(_error()):
        _clear_error()
        return math.nan
    return number


@helper
def _may_write(table: Any, desk: Any) -> Any:
    """The guard. A writer of 0 stands for any thread."""
    writer = _read(table, _WRITER, desk)
    thread = _as_size(writer) if _exists(writer) else -1
    _drop(writer)
    return thread == 0 or thread == _thread()


@helper
def _has_record(table: Any, desk: Any, start: int, target: int) -> bool:
    """Makes the working copy of a threaded group's node, if there is none at `target`."""
    if _pointer(target, types.uint8)[_KIND]:
        return True
    records, buffer = _read(table, _RECORDS, desk), _new_buffer()
    copied = _get_buffer(records, buffer, _WRITABLE) == 0
    if copied:
        source, copy = _pointer(buffer[0] + start, types.int64), _pointer(target, types.int64)
        for word in range(_RECORD_BYTES // 8):
            copy[word] = source[word]
        _release_buffer(buffer)
    _drop(records)
    return bool(copied)


@helper
def _write(table: Any, node: Any, axes: int, x: float, y: float, z: float) -> bool:
    desk, row = _read(table, _DESK, node), _read(table, _ROW, node)
    buffer, written = _new_buffer(), False
    if _exists(row) and _may_write(table, desk):
        target, touched = _read(table, _TARGET, desk), _read(table, _TOUCHED, desk)
        if _get_buffer(target, buffer, _WRITABLE) == 0:
            start = _as_size(row) * _RECORD_BYTES
            record = buffer[0] + start
            if 0 <= start < buffer[_BUFFER_LENGTH] and _has_record(table, desk, start, record):
                position = _pointer(record, types.float64)
                position[0], position[1] = x, y
                if axes == 3:
                    position[2] = z
                written = _set_add(touched, row) == 0
            _release_buffer(buffer)
        _drop(target)
        _drop(touched)
    _drop(desk)
    _drop(row)
    return written


def _set_position(bound: Any, args: Any, count: int) -> Any:
    table, axes = _as_pointers(_item(bound, 0)), _as_size(_item(bound, 1))
    if count == 2 and _is_instance(args[1], table[_TUPLE]) == 1 and _tuple_size(args[1]) == axes:
        x, y = _coordinate(args[1], 0), _coordinate(args[1], 1)
        z = _coordinate(args[1], 2) if axes == 3 else 0.0
        if math.isfinite(x + y + z) and _write(table, args[0], axes, x, y, z):
            _hold(table[_NONE])
            return table[_NONE]
    _clear_error()
    return _call(table[_PLAIN], args, count, 0)


def _stage(bound: Any, args: Any, count: int) -> Any:
    table, buffer, start = _as_pointers(_item(bound, 0)), _new_buffer(), _as_size(args[1]) * _RECORD_BYTES
    target, touched = _read(table, _TARGET, args[0]), _read(table, _TOUCHED, args[0])
    if _get_buffer(target, buffer, _WRITABLE) == 0:
        if _has_record(table, args[0], start, buffer[0] + start):
            _set_add(touched, args[1])
        _release_buffer(buffer)
    _drop(touched)
    return target


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def _compiled(function: Any) -> Any:
    return c_function(function, _OBJECT(_OBJECT, types.CPointer(_OBJECT), _SIZE))


def position_setter(plain: Callable[[Any, Any], None], axes: int, *slots: MemberDescriptorType) -> Any:
    """A faster equal of `plain`. `slots` are those that the table names, from `_DESK` on."""
    return _bound(_set_position, plain, axes, slots)


def stager(*slots: MemberDescriptorType) -> Any:
    """`stage(desk, row)` gives a row its working copy, notes it, and returns the desk's target."""
    return _bound(_stage, None, 0, slots)


def _bound(function: Any, plain: Any, axes: int, slots: tuple[MemberDescriptorType, ...]) -> Any:
    compiled = _compiled(function)
    definition = _MethodDefinition(b"setter", compiled.address, _METH_FASTCALL, None)
    python, pointer = ctypes.py_object, ctypes.c_void_p
    slot_of = ctypes.PYFUNCTYPE(pointer, python, ctypes.c_int)(("PyType_GetSlot", ctypes.pythonapi))
    new_function = ctypes.PYFUNCTYPE(python, pointer, python, pointer)(
        ("PyCFunction_NewEx", ctypes.pythonapi)
    )
    addresses = id(plain), id(None), id(tuple), slot_of(MemberDescriptorType, _TP_DESCR_GET), *map(id, slots)
    # All but the table and `axes` are here only so that they live as long as the function.
    bound = struct.pack(f"{len(addresses)}P", *addresses), axes, plain, slots, definition, compiled
    return new_function(ctypes.addressof(definition), bound, None)
