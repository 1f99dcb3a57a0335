"""Messages as Confluent's own serializers write them. The song's schema refers to one for its words."""

import json
from typing import NamedTuple

from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
    prefix_schema_id_serializer,
    topic_subject_name_strategy,
)
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, json_format, message_factory, text_format, wrappers_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.type import date_pb2

FORMATS = ("avro", "protobuf", "json")
PLACEMENTS = {
    "number in the prefix": prefix_schema_id_serializer,
    "guid in the prefix": lambda payload, _, schema_id: schema_id.guid_to_bytes() + payload,
    "guid in a header": header_schema_id_serializer,
}

AVRO_WORDS = {"type": "record", "name": "shop.Words", "fields": [{"name": "lyrics", "type": "string"}]}
AVRO_KEY = {"type": "record", "name": "shop.Key", "fields": [{"name": "id", "type": "long"}]}
AVRO_SONG = {
    "type": "record",
    "name": "shop.Song",
    "fields": [
        {"name": "id", "type": "long"},
        {"name": "title", "type": ["null", "string"]},
        {"name": "explicit", "type": "boolean"},
        {"name": "words", "type": "shop.Words"},
    ],
}
PROTO_WORDS = """
    name: "shop/words.proto" package: "shop" syntax: "proto3"
    message_type { name: "Words" field { name: "lyrics" number: 1 type: TYPE_STRING } }
"""
PROTO_SONG = """
    name: "shop/song.proto" package: "shop" syntax: "proto3"
    dependency: ["shop/words.proto", "google/protobuf/wrappers.proto", "google/type/date.proto"]
    message_type { name: "Key" field { name: "id" number: 1 type: TYPE_INT64 } }
    message_type {
        name: "Catalogue"
        nested_type {
            name: "Song"
            field { name: "id" number: 1 type: TYPE_INT64 }
            field { name: "title" number: 2 type: TYPE_MESSAGE type_name: ".google.protobuf.StringValue" }
            field { name: "explicit" number: 3 type: TYPE_BOOL }
            field { name: "words" number: 4 type: TYPE_MESSAGE type_name: ".shop.Words" }
            field { name: "released" number: 5 type: TYPE_MESSAGE type_name: ".google.type.Date" }
        }
    }
"""


class Message(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: list


class Producer:
    def __init__(self, url, schema_format, placement="number in the prefix", topic="songs"):
        self._client, self._topic = SchemaRegistryClient({"url": url}), topic
        self._config = {
            "schema.id.serializer": PLACEMENTS[placement],
            "subject.name.strategy": topic_subject_name_strategy,
        }
        self._key, self._value = getattr(self, f"_{schema_format}")()

    def song(self, song_id, lyrics):
        value = {"id": song_id, "title": "Hum", "explicit": False, "words": {"lyrics": lyrics}}
        key, _, headers = self.tombstone(song_id)
        return Message(key, self._value(value, self._context(MessageField.VALUE, headers)), headers)

    def tombstone(self, song_id):
        headers = []
        return Message(self._key({"id": song_id}, self._context(MessageField.KEY, headers)), None, headers)

    def _context(self, part, headers):
        return SerializationContext(self._topic, part, headers)

    def _avro(self):
        self._client.register_schema("shop/words", Schema(json.dumps(AVRO_WORDS), "AVRO"))
        song = Schema(json.dumps(AVRO_SONG), "AVRO", [SchemaReference("shop.Words", "shop/words", 1)])
        return [
            AvroSerializer(self._client, each, conf=self._config) for each in (json.dumps(AVRO_KEY), song)
        ]

    def _json(self):
        schemas = [json.dumps({"title": title, "type": "object"}) for title in ("Key", "Song")]
        return [JSONSerializer(each, self._client, conf=self._config) for each in schemas]

    def _protobuf(self):
        pool = descriptor_pool.DescriptorPool()
        for module in (wrappers_pb2, date_pb2):
            pool.AddSerializedFile(module.DESCRIPTOR.serialized_pb)
        for file in (PROTO_WORDS, PROTO_SONG):
            pool.Add(text_format.Parse(file, FileDescriptorProto()))

        def serializer(name, **more):
            message_class = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
            serialize = ProtobufSerializer(message_class, self._client, self._config)
            return lambda value, context: serialize(
                json_format.ParseDict(value | more, message_class()), context
            )

        return serializer("shop.Key"), serializer("shop.Catalogue.Song", released={"year": 1999})
