"""Speaks Slipway's protocol by hand, for what no command or agent would say. Names and numbers come from the source."""
import collections
import contextlib
import os
import pwd
import socket
import ssl
import subprocess

from harness import PATIENCE
from wire_schema import Schema, field

SCHEMA = Schema()
PROTOCOL = SCHEMA.constant("kProtocolVersion")


def numbers(struct):
    """Of its fields, by name."""
    return {name: number for number, name, _ in SCHEMA.fields(struct)}


def take_varint(stream):
    byte = next(stream)
    return byte if byte < 0x80 else byte & 0x7f | take_varint(stream) << 7


def split_fields(content):
    """The values of each number."""
    found, stream = collections.defaultdict(list), iter(content)
    with contextlib.suppress(StopIteration):
        while True:
            key, value = take_varint(stream), take_varint(stream)
            found[key >> 3].append(bytes([next(stream) for _ in range(value)]) if key & 7 else value)
    return found


class Message:
    """A struct of the model, as in Message("JobRef", id=7). message["id"] gives the values of that field."""

    def __init__(self, struct, content=b"", /, **values):
        self.struct = struct
        by_number = {numbers(struct)[name]: value for name, value in values.items()}
        self.content = content + b"".join(field(number, by_number[number]) for number in sorted(by_number))

    @classmethod
    def out_of(cls, variant, content):
        (number, (inner,)), = split_fields(content).items()
        return cls(SCHEMA.alternatives(variant)[number - 1], inner)

    def within(self, variant):
        return field(SCHEMA.alternatives(variant).index(self.struct) + 1, self)

    def __bytes__(self):
        return self.content

    def __getitem__(self, name):
        return split_fields(self.content)[numbers(self.struct)[name]]

    def __repr__(self):
        return f"{self.struct}({self.content!r})"


def call_of(request):
    family = next(name for name in SCHEMA.alternatives("Request") if request.struct in SCHEMA.alternatives(name))
    return Message("Call", protocol=PROTOCOL, key=Message("Key", low=int.from_bytes(os.urandom(8))),
                   request=Message(family, request.within(family)).within("Request"))


def framed(content):
    return len(bytes(content)).to_bytes(4, "little") + bytes(content)


class Connection(contextlib.AbstractContextManager):
    def __init__(self, connected):
        connected.settimeout(PATIENCE)
        self._socket, self._input = connected, connected.makefile("rb")

    def send(self, content):
        self._socket.sendall(framed(content))

    def receive(self):
        """Nothing once the other end has hung up."""
        header = self._input.read(4)
        return self._input.read(int.from_bytes(header, "little")) if header else None

    def __exit__(self, *_):
        self._input.close()
        self._socket.close()


def knock(path, user):
    """The kernel notes who connects, so only that is done as the user."""
    account, connection = pwd.getpwnam(user), socket.socket(socket.AF_UNIX)
    try:
        os.setegid(account.pw_gid)
        os.seteuid(account.pw_uid)
        connection.connect(str(path))
    finally:
        os.seteuid(0)
        os.setegid(0)
    return Connection(connection)


def ask(cluster, user, request):
    """At the door of the cluster's own host, as a command does."""
    with knock(cluster.dir / "run/agent.sock", user) as door:
        door.send(call_of(request))
        return Message.out_of("Reply", door.receive())


class Link(Connection):
    """To the cluster's controller, as from an agent with those credentials, or with none."""

    def __init__(self, cluster, credentials=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if credentials:
            context.load_cert_chain(credentials)
        host, _, port = (cluster.dir / "run/controller.address").read_text().strip().rpartition(":")
        super().__init__(context.wrap_socket(socket.create_connection((host, int(port)))))

    def say(self, message):
        self.send(message.within("ToController"))

    def hear(self, *structs):
        """The next message of one of those kinds, or the Error with which the controller hangs up."""
        while True:
            message = Message.out_of("ToAgent", self.receive())
            if message.struct in (*structs, "Error"):
                return message

    def greet(self, **values):
        self.say(Message("Hello", protocol=PROTOCOL, **values))
        return self.hear("Welcome")

    def relay(self, user, request, **claims):
        """The reply to a request that is said to be that user's."""
        account = pwd.getpwnam(user)
        identity = Message("Identity", uid=account.pw_uid, gid=account.pw_gid, name=user)
        self.say(Message("RelayedCall", ticket=1, caller=Message("Caller", identity=identity, **claims),
                         call=call_of(request)))
        answer = self.hear("RelayedReply")
        return answer if answer.struct == "Error" else Message.out_of("Reply", answer["reply"][0])


def application(name, secret):
    """A new key, and the message that asks for its certificate."""
    key = subprocess.check_output(["openssl", "genpkey", "-algorithm", "ed25519"])
    public_key = subprocess.check_output(["openssl", "pkey", "-pubout"], input=key)
    return key, Message("Enrol", secret=secret, name=name, public_key=public_key)


def enrol(cluster, name, role):
    """Gives the file with the new host's key and certificate."""
    key, request = application(name, cluster.run("slipway", "token", "--role", role).rpartition("-")[2])
    with Link(cluster) as link:
        link.say(request)
        credentials = cluster.dir.parent / f"{name}.pem"
        credentials.write_bytes(key + link.hear("Enrolled")["certificate"][0])
    return credentials
