"""Protobuf messages, read by their descriptors with no generated code."""

import base64
import importlib
import io
from collections.abc import Callable, Iterable
from typing import Any, Final

from google.protobuf import json_format, message_factory
from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool

# Registries list no reference for these. They give wrapped strings, times and the like their plain form.
_WELL_KNOWN: Final = ("wrappers", "timestamp", "duration", "struct", "empty", "field_mask", "descriptor")
# Nor for these, whose types say nothing of a text. Such a field is kept as it is on the wire.
_OPAQUE: Final = (".google.type.", ".confluent.", ".google.protobuf.Any")


def protobuf_decoder(source: str, references: Iterable[tuple[str, str]]) -> Callable[[bytes], Any]:
    pool, added = DescriptorPool(), set()
    for name in _WELL_KNOWN:
        known = importlib.import_module(f"google.protobuf.{name}_pb2").DESCRIPTOR
        pool.AddSerializedFile(known.serialized_pb)
        added.add(known.name)
    for name, encoded in (*references, ("the schema itself", source)):
        if name not in added:
            file = _file_descriptor(name, encoded, added)
            pool.Add(file)
            added.add(name)

    def decode(body: bytes) -> Any:
        stream = io.BytesIO(body)
        outermost, *nested = _type_indexes(stream)
        name = ".".join(filter(None, [file.package, file.message_type[outermost].name]))
        descriptor = pool.FindMessageTypeByName(name)
        for index in nested:
            descriptor = descriptor.nested_types[index]
        message = message_factory.GetMessageClass(descriptor).FromString(stream.read())
        return json_format.MessageToDict(
            message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
        )

    return decode


def _file_descriptor(name: str, encoded: str, available: set[str]) -> FileDescriptorProto:
    if "{" in encoded:
        raise ValueError("the registry gave .proto text, though asked for format=serialized")
    file = FileDescriptorProto.FromString(base64.b64decode(encoded))
    file.name = name
    public = {file.dependency[index] for index in file.public_dependency}
    file.dependency[:] = [each for each in file.dependency if each in available]
    file.public_dependency[:] = [index for index, each in enumerate(file.dependency) if each in public]
    _make_opaque(file.message_type)
    return file


def _make_opaque(messages: Iterable[DescriptorProto]) -> None:
    for message in messages:
        _make_opaque(message.nested_type)
        for field in message.field:
            if f".{field.type_name.removeprefix('.')}".startswith(_OPAQUE):
                is_enum = field.type == FieldDescriptorProto.TYPE_ENUM
                field.type = FieldDescriptorProto.TYPE_INT32 if is_enum else FieldDescriptorProto.TYPE_BYTES
                field.ClearField("type_name")


def _type_indexes(stream: io.BytesIO) -> list[int]:
    """The message's type: [1, 0] is the first one nested in the file's second. No index means [0]."""
    return [_read_index(stream) for _ in range(_read_index(stream))] or [0]


def _read_index(stream: io.BytesIO) -> int:
    """A zigzag varint: seven bits to a byte, lowest first, and the lowest of all is the sign."""
    value = 0
    for shift in range(0, 35, 7):
        (byte,) = stream.read(1)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    if value & 1:
        raise ValueError("an index is negative")
    return value >> 1
