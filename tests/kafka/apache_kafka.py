"""Apache Kafka in KRaft mode, as one broker or three, on loopback, for tests and benchmarks."""

import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import trustme
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient
from cryptography.hazmat.primitives import serialization
from kafka.record import MemoryRecords

from tests.kafka.waiting import free_ports, wait_until

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "earmuff"
JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
PROTOCOLS = {
    "PLAIN": "PLAINTEXT",
    "TLS": "SSL",
    "MTLS": "SSL",
    "SASL": "SASL_SSL",
    "BARE": "SASL_PLAINTEXT",
    "CONTROLLER": "PLAINTEXT",
}
# As Event Hubs does, these brokers hang up on a larger request.
MOST_REQUEST_BYTES = 1_046_528
AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
USER, PASSWORD = "scorer", "correct-horse-battery"


def missing_tools():
    return [tool for tool in ("java", "mvn") if not shutil.which(tool)]


def kafka_jars():
    jars = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not jars.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            pom = shutil.copy(POM, scratch)
            goal = ["dependency:copy-dependencies", "-DoutputDirectory=jars"]
            subprocess.run(["mvn", "--batch-mode", "--quiet", "--file", pom, *goal], check=True)
            Path(scratch, "jars").rename(jars)
    return jars


class ApacheKafka:
    """`with ApacheKafka() as kafka:` gives `kafka.address`; `kafka.addresses` has the secured listeners."""

    def __init__(self, node=1):
        self.node, self.peers, self.process = node, [self], None
        ports = free_ports(len(PROTOCOLS))
        self.addresses = {name: f"127.0.0.1:{port}" for name, port in zip(PROTOCOLS, ports, strict=True)}
        self.address = self.addresses["PLAIN"]

    def __enter__(self):
        with ExitStack() as undo:
            self.install(undo)
            self.start()
            undo.pop_all()
        return self

    def install(self, undo):
        self.folder = Path(tempfile.mkdtemp(prefix="earmuff-kafka-"))
        undo.push(self)
        self.ca, self.client_cert = self.folder / "ca.pem", self.folder / "client.pem"
        self._make_certificates()
        self._format()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self.launch()
        self.wait_started()

    def launch(self):
        with (self.folder / "broker.log").open("ab") as log:
            command = self._java("kafka.Kafka", self.folder / "server.properties")
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

    def wait_started(self):
        wait_until(self._answers, "Apache Kafka to start")

    def stop(self, how=signal.SIGKILL):
        if self.process:
            self.process.send_signal(how)
            self.process.wait()

    @contextmanager
    def stopped(self, how=signal.SIGTERM):
        self.stop(how)
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def batches(self, topic):
        """Of each batch on partition 0's disk: whether it is a control batch, and its number of records."""
        for segment in (self.folder / "data" / f"{topic}-0").glob("*.log"):
            with suppress(FileNotFoundError):
                for batch in MemoryRecords(segment.read_bytes()):
                    yield batch.is_control_batch, batch.records_count

    def _answers(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"Apache Kafka exited:\n{(self.folder / 'broker.log').read_text()}")
        try:
            return (
                AdminClient({"bootstrap.servers": self.address, "log_level": 0})
                .list_topics(timeout=0.5)
                .brokers
            )
        except KafkaException:
            return False

    def _java(self, *arguments):
        return [*JAVA, "-cp", f"{kafka_jars()}/*", *map(str, arguments)]

    def _make_certificates(self):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca)
        authority.issue_cert("client.test").private_key_and_cert_chain_pem.write_to_path(self.client_cert)
        # Java reads only PKCS #8 keys.
        server = authority.issue_cert("127.0.0.1")
        key = serialization.load_pem_private_key(server.private_key_pem.bytes(), None).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (self.folder / "server.pem").write_bytes(key + server.cert_chain_pems[0].bytes())

    def _format(self):
        properties = self.folder / "server.properties"
        properties.write_text("".join(f"{name}={value}\n" for name, value in self._properties().items()))
        logins = [f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512)]
        arguments = ["format", "--cluster-id=ZWFybXVmZi10ZXN0LWthZg", f"--config={properties}", *logins]
        subprocess.run(self._java("kafka.tools.StorageTool", *arguments), check=True, capture_output=True)

    def _properties(self):
        login = "org.apache.kafka.common.security"
        replicas = len(self.peers)
        plain = f'{login}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
        scram = f"{login}.scram.ScramLoginModule required;"
        return {
            "process.roles": "broker,controller",
            "node.id": self.node,
            "controller.quorum.voters": ",".join(f"{p.node}@{p.addresses['CONTROLLER']}" for p in self.peers),
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAIN",
            "listeners": ",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in PROTOCOLS.items()),
            "log.dirs": self.folder / "data",
            "num.network.threads": 1,
            "num.io.threads": 2,
            "auto.create.topics.enable": "false",
            "offsets.topic.num.partitions": 1,
            "default.replication.factor": replicas,
            "min.insync.replicas": replicas // 2 + 1,
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": replicas,
            "transaction.state.log.min.isr": replicas // 2 + 1,
            "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
            "broker.session.timeout.ms": 6000,
            "broker.heartbeat.interval.ms": 500,
            "socket.request.max.bytes": MOST_REQUEST_BYTES,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "log.cleaner.backoff.ms": 500,
            "log.cleaner.dedupe.buffer.size": 4 << 20,
            # Several controllers could not elect a leader through an authorizer that waits for one.
            "authorizer.class.name": AUTHORIZER if replicas == 1 else "",
            "allow.everyone.if.no.acl.found": "true",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.folder / "server.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca,
            "listener.name.mtls.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            "listener.name.bare.sasl.enabled.mechanisms": "PLAIN",
            "listener.name.bare.plain.sasl.jaas.config": plain,
            # Kafka's own validator of unsigned tokens checks their subject, scope and expiry.
            "listener.name.sasl.oauthbearer.sasl.jaas.config": (
                f"{login}.oauthbearer.OAuthBearerLoginModule required "
                'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";'
            ),
            # A connection must log in again before its token expires.
            "listener.name.sasl.oauthbearer.connections.max.reauth.ms": 3_600_000,
            "listener.name.sasl.plain.sasl.jaas.config": plain,
            "listener.name.sasl.scram-sha-256.sasl.jaas.config": scram,
            "listener.name.sasl.scram-sha-512.sasl.jaas.config": scram,
        }


class ThreeBrokers(ExitStack):
    """Every topic has three replicas, and any one broker may be away."""

    def __enter__(self):
        self.brokers = {node: ApacheKafka(node) for node in (1, 2, 3)}
        self.address = ",".join(broker.address for broker in self.brokers.values())
        with ExitStack() as undo:
            for broker in self.brokers.values():
                broker.peers = list(self.brokers.values())
                broker.install(undo)
                broker.launch()
            for broker in self.brokers.values():
                broker.wait_started()
            self.wait_in_sync()
            self.push(undo.pop_all())
        return self

    def wait_in_sync(self):
        admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})

        def in_sync():
            with suppress(KafkaException):
                cluster = admin.list_topics(timeout=5)
                partitions = [each for topic in cluster.topics.values() for each in topic.partitions.values()]
                return len(cluster.brokers) == 3 and all(len(each.isrs) == 3 for each in partitions)

        wait_until(in_sync, "every replica to be in sync")
