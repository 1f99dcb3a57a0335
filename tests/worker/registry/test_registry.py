import base64
import datetime
import decimal
import json
import pickle
import ssl

import pytest
import trustme
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from earmuff.formats.avro_results import RESULT_SCHEMA, as_result, encode_result
from earmuff.formats.framing import prefix_of
from earmuff.formats.messages import decode_message, schemas_named
from earmuff.formats.schemas import Schema
from earmuff.records.record import Deletion, Record
from earmuff.records.shape import Shape
from earmuff.result import Origin
from earmuff_worker.broker.registry import SchemaRegistry
from earmuff_worker.errors import RegistryError, RegistryUnreachableError, SettingError
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.registry import Registry
from tests.worker.registry.producers import FORMATS, PLACEMENTS, Message, Producer
from tests.worker.registry.small_registry import SmallRegistry

SONGS = Shape.of(text="words.lyrics")
ORIGIN = Origin("songs", 0, 0)
BIG_ID = 2**62 + 1


@pytest.fixture
def registry():
    with SmallRegistry() as running:
        yield running


def client_of(url, connection=None, **login):
    login = {f"schema_registry_{name}": value for name, value in login.items()}
    return SchemaRegistry(Registry(url, **login), Connection("unused", **(connection or {})))


def read(client, message, shape=SONGS):
    # They reach a scoring process by pickle.
    schemas = pickle.loads(pickle.dumps(client.schemas(schemas_named(*message, shape))))
    (decoded,) = decode_message(*message, shape, "song", ORIGIN, schemas)
    return decoded


def in_avro(registry, schema, value, part=MessageField.VALUE):
    config = {"subject.name.strategy.type": "TOPIC"}
    serialize = AvroSerializer(SchemaRegistryClient({"url": registry.url}), json.dumps(schema), conf=config)
    return serialize(value, SerializationContext("songs", part))


def record_of(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("schema_format", FORMATS)
def test_values_and_keys_from_confluents_serializers_are_read(registry, schema_format, placement):
    producer, client = Producer(registry.url, schema_format, placement), client_of(registry.url)
    assert read(client, producer.song(BIG_ID, "là là")) == Record(
        str(BIG_ID), "song", "là là", "words.lyrics", "Hum", declared_explicit=False, origin=ORIGIN
    )
    assert read(client, producer.song(1, "")).text == ""
    assert read(client, producer.tombstone(BIG_ID)) == Deletion(str(BIG_ID), "song")


def test_debeziums_avro_is_read_with_its_logical_types(registry):
    number = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 0}
    row = record_of("Value", id=number, lyrics=["null", "string"], day={"type": "int", "logicalType": "date"})
    envelope = record_of("Envelope", before=["null", row], after=["null", "Value"], op="string")
    after = {"id": decimal.Decimal(7), "lyrics": "la", "day": datetime.date(2020, 1, 2)}
    client, shape = client_of(registry.url), Shape.of("debezium", copy=["day"])

    record = read(client, Message(None, in_avro(registry, envelope, {"after": after, "op": "c"}), []), shape)
    assert (record.id, record.text_field, record.extra) == ("7", "after.lyrics", {"day": "2020-01-02"})
    key = in_avro(registry, "long", 7, MessageField.KEY)
    assert read(client, Message(key, in_avro(registry, envelope, {"op": "d"}), []), shape) == Deletion(
        "7", "song"
    )


def test_plain_json_and_a_binary_key_beside_it_ask_nothing_of_the_registry(registry):
    message = Message((7).to_bytes(8), b'{"words": {"lyrics": "la"}}', [])
    assert (read(client_of(registry.url), message).text, registry.requests) == ("la", [])


def test_a_known_schema_is_read_while_the_registry_is_away(registry):
    message, client = Producer(registry.url, "avro").song(1, "la"), client_of(registry.url)
    before = read(client, message)
    registry.outage = 503
    assert read(client, message) == before


def test_an_unknown_id_is_that_records_error_until_it_is_registered(registry):
    with SmallRegistry() as other:
        message, client = Producer(other.url, "avro").song(1, "la"), client_of(registry.url)
    assert read(client, message).cause == "unknown_schema"
    Producer(registry.url, "avro").song(1, "la")
    assert read(client, message).text == "la"


@pytest.mark.parametrize("schema_format", ["avro", "protobuf"])
@pytest.mark.parametrize(
    "damage", [lambda value: value[:-6], lambda value: value + b"\xff"], ids=["cut", "longer"]
)
def test_bytes_that_do_not_fit_their_schema_are_refused_without_their_text(registry, schema_format, damage):
    message = Producer(registry.url, schema_format).song(1, "a secret song")
    error = read(client_of(registry.url), message._replace(value=damage(message.value)))
    assert (error.cause, "secret" in error.message) == ("schema_mismatch", False)


@pytest.mark.parametrize(
    ("schema", "problem"),
    [
        (Schema("PROTOBUF", "message A {}"), "format=serialized"),
        (Schema("AVRO", '"Lost"'), "Lost"),
        (Schema("XML", ""), "XML"),
    ],
)
def test_a_schema_that_cannot_be_used_is_named(schema, problem):
    (error,) = decode_message(None, prefix_of(9) + b"\0", [], SONGS, "song", ORIGIN, {9: schema})
    assert error.cause == "unknown_schema"
    assert problem in error.message


@pytest.mark.parametrize(
    ("status", "may_pass"), [(500, True), (503, True), (429, True), (401, False), (404, False), (200, False)]
)
def test_no_fault_of_the_registry_is_taken_for_an_unknown_schema(registry, status, may_pass):
    registry.outage = status
    with pytest.raises(RegistryError) as refusal:
        client_of(registry.url).schemas([1])
    assert isinstance(refusal.value, RegistryUnreachableError) == may_pass


def test_the_next_url_is_tried_if_one_is_down(registry):
    with SmallRegistry() as stopped:
        pass
    with pytest.raises(RegistryUnreachableError):
        client_of(stopped.url).check_login()
    message = Producer(registry.url, "avro").song(1, "la")
    assert read(client_of(f"{stopped.url}, {registry.url}/"), message).text == "la"


def test_a_password_goes_over_tls_to_a_trusted_registry(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("EARMUFF_SCHEMA_REGISTRY_PASSWORD", "secret")
    with SmallRegistry(tls) as registry:
        registry.authorization = "Basic " + base64.b64encode(b"ann:secret").decode()
        with pytest.raises(RegistryError, match="CERTIFICATE_VERIFY_FAILED"):
            client_of(registry.url, username="ann").check_login()
        client_of(registry.url, {"tls_ca": tmp_path / "ca.pem"}, username="ann").check_login()
        with pytest.raises(RegistryError, match=r"401.*--schema-registry-username"):
            client_of(registry.url, {"tls_ca": tmp_path / "ca.pem"}, username="bob").check_login()


def test_a_renewed_token_is_used(registry, tmp_path):
    (tmp_path / "token").write_text("old\n")
    client, registry.authorization = client_of(registry.url, token_file=tmp_path / "token"), "Bearer new"
    with pytest.raises(RegistryError, match="401"):
        client.check_login()
    (tmp_path / "token").write_text("new\n")
    client.check_login()


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("localhost:8081", "begins with http"),
        ("https://ann:secret@localhost", "not in its URL"),
        ("http://registry.invalid", "must be https"),
    ],
)
def test_a_url_that_is_unusable_or_would_leak_the_secret_is_refused(monkeypatch, url, problem):
    monkeypatch.setenv("EARMUFF_SCHEMA_REGISTRY_TOKEN", "secret")
    with pytest.raises(SettingError, match=problem) as refusal:
        client_of(url)
    assert "ann:secret" not in str(refusal.value)


def test_confluents_deserializer_reads_results_whole(registry, scorer):
    schema_id = client_of(registry.url).register("labels-value", RESULT_SCHEMA)
    deserialize = AvroDeserializer(
        SchemaRegistryClient({"url": registry.url}), conf={"subject.name.strategy.type": "TOPIC"}
    )
    song = Record("1", "song", "[00:01.00]oh fuck", declared_explicit=False, extra={"by": [1]}, origin=ORIGIN)
    for result in scorer.score([song, "you fucking idiot", "good morning", ""]):
        datum = deserialize(
            encode_result(result, schema_id), SerializationContext("labels", MessageField.VALUE)
        )
        assert as_result(datum) == result


def test_a_schema_that_is_registered_needs_no_right_to_write(registry):
    schema_id = client_of(registry.url).register("labels-value", RESULT_SCHEMA)
    registry.read_only = True
    assert client_of(registry.url).register("labels-value", RESULT_SCHEMA) == schema_id
    with pytest.raises(RegistryError, match="403"):
        client_of(registry.url).register("other-value", RESULT_SCHEMA)
