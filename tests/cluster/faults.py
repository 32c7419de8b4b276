"""A site of real daemons, and what may befall it under load. Each fault lasts as long as its context."""
import contextlib
import os
import signal
import socket
from pathlib import Path

from harness import poll
from skew import skewed

CONFIG = """NodeName=n[1-3] CPUs=4 RealMemory=2000
            PartitionName=normal Nodes=ALL Default=YES
            RequeueDelay=0"""


class Site:
    """A controller, a login host and three nodes. The store and each spool are on a small disk of their own."""

    def __init__(self, network, folder, store_megabytes):
        self.network = network
        self.head = network.host("head", "controller", store_megabytes)
        self.login = network.host("login")
        self.nodes = [network.host(name, f"agents/{name}/spool", 2) for name in ("n1", "n2", "n3")]
        self.hosts = [self.head, self.login, *self.nodes]
        self.clock_offsets = {}
        self.complaints = []
        # libfaketime leaves files there when its process is killed.
        for host in self.head, *self.nodes:
            host.namespace.run("mount -t tmpfs none /dev/shm")

        (folder / "site.conf").write_text(CONFIG)
        self.head.lead("--config", folder / "site.conf")
        self.head.kill("controller", signal.SIGTERM)
        self._daemons = {"head": self.head.start_daemon("controller")}
        # A loaded machine may take longer over a start than a command waits by default.
        for host in self.head, self.login:
            host.prefix += ("env", "SLIPWAY_TIMEOUT=80")
        for host in self.login, *self.nodes:
            self._daemons[host.name] = host.join(self.head, agent_options=self._command(host)[1:])

    def _command(self, host):
        return ("controller",) if host is self.head else ("agent", "--login" if host is self.login else "--emulate")

    def daemon(self, host):
        return self._daemons[host.name]

    def kill(self, host):
        self.daemon(host).kill()
        self.daemon(host).wait()

    def revive(self):
        """Starts the daemons that have ended, as a service manager would."""
        for host in self.hosts:
            status = self.daemon(host).poll()
            if status is None:
                continue
            if status != -signal.SIGKILL:
                self.complaints.append(f"the daemon of {host.name} ended by itself, with the status {status}")
            offset = self.clock_offsets.get(host.name)
            self._daemons[host.name] = (skewed(host, offset) if offset else host).start_daemon(*self._command(host))

    def await_daemon(self, host):
        """Until it has been through nsenter and env, and claimed its pid file."""
        pid_file = {"head": "controller", "login": "login"}.get(host.name, f"agent-{host.name}")
        poll(lambda: (host.dir / f"run/{pid_file}.pid").read_text() == f"{self.daemon(host).pid}\n", "a daemon")


def send(host, pid, number):
    """Only to a process of that host, even if its id has just been given to another."""
    with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(pid)) as process:
        if host.namespace.holds(pid):
            signal.pidfd_send_signal(process.fileno(), number)


def processes_on(host):
    return [pid for pid in map(int, filter(str.isdigit, os.listdir("/proc"))) if host.namespace.holds(pid)]


def shepherds_on(node):
    pids = []
    for slot in os.listdir(node.disk):
        with contextlib.suppress(OSError, ValueError):
            pids.append(int((node.disk / slot / "shepherd.pid").read_text()))
    return sorted(filter(node.namespace.holds, pids))


@contextlib.contextmanager
def daemon_killed(site, host):
    site.kill(host)
    yield


def killed_controller(site, chance):
    return daemon_killed(site, site.head)


def killed_agent(site, chance):
    return daemon_killed(site, chance.choice(site.nodes))


def killed_login_agent(site, chance):
    return daemon_killed(site, site.login)


@contextlib.contextmanager
def killed_shepherds(site, chance):
    for node in site.nodes:
        for pid in shepherds_on(node)[chance.randrange(3)::3]:
            send(node, pid, signal.SIGKILL)
    yield


@contextlib.contextmanager
def wiped_node(site, chance):
    """The shepherds are stopped first, so that none lives to record its job's death."""
    node = chance.choice(site.nodes)
    site.kill(node)
    while pids := processes_on(node):
        for pid in filter(is_shepherd, pids):
            send(node, pid, signal.SIGSTOP)
        for pid in pids:
            send(node, pid, signal.SIGKILL)
    yield


def is_shepherd(pid):
    try:
        return Path(f"/proc/{pid}/comm").read_text().startswith("slipway-shep")
    except OSError:
        return False


@contextlib.contextmanager
def paused_daemon(site, chance):
    daemon = site.daemon(chance.choice(site.hosts))
    daemon.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        daemon.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def unplugged(site, host):
    site.network.unplug(host)
    try:
        yield
    finally:
        site.network.plug(host)


def partition(site, chance):
    return unplugged(site, chance.choice(site.hosts))


@contextlib.contextmanager
def long_partition(site, chance):
    """Until the controller has given the node up."""
    node = chance.choice(site.nodes)
    with unplugged(site, node):
        yield
        poll(lambda: site.head.node(node.name)["state"] == "unreachable", "the node to be missed")


@contextlib.contextmanager
def full_disk(host):
    try:
        host.fill_disk()
        yield
    finally:
        host.free_disk()


@contextlib.contextmanager
def full_store(site, chance):
    """From when the controller is up until it refuses a submission."""
    def refuses():
        site.head.fill_disk()
        return "is full" in site.head.attempt("sbatch", "--test-only", "--wrap=true").stderr

    site.head.run("sinfo")
    with full_disk(site.head):
        yield
        poll(refuses, "a refusal")


def full_spool(site, chance):
    return full_disk(chance.choice(site.nodes))


@contextlib.contextmanager
def stalled_clients(site, chance):
    """Some say nothing, some stop within a message, and some are stopped wherever they are."""
    with contextlib.ExitStack() as stack:
        for door in "agent.sock", "streams.sock":
            for words in b"", b"\x40\0", b"\x40\0\0\0half":
                client = stack.enter_context(socket.socket(socket.AF_UNIX))
                with contextlib.suppress(ConnectionError):
                    client.connect(str(site.login.dir / "run" / door))
                    client.send(words)
        for pid in processes_on(site.login):
            if pid != site.daemon(site.login).pid and chance.random() < 0.5:
                send(site.login, pid, signal.SIGSTOP)
                stack.callback(send, site.login, pid, signal.SIGCONT)
        yield


@contextlib.contextmanager
def skewed_clock(site, chance):
    """A node stays so. The controller only falls behind and returns: what it put off until a later hour would wait."""
    host = chance.choice([site.head, *site.nodes])
    site.clock_offsets[host.name] = -3600 if host is site.head else chance.choice([-86400, -3600, 3600, 86400])
    site.kill(host)
    site.revive()
    site.await_daemon(host)
    yield
    if host is site.head:
        del site.clock_offsets[host.name]
        site.kill(host)


# Under these, every submission succeeds and every job runs at the first attempt.
HARMLESS = (killed_controller, killed_agent, killed_login_agent, paused_daemon, partition, long_partition,
            stalled_clients, skewed_clock)
# These end jobs, which then run again or fail as they have asked.
DEADLY = (killed_shepherds, wiped_node)
KILLS = HARMLESS[:3]
ALL = (*HARMLESS, *DEADLY, full_store, full_spool)
# These wait for the controller to notice, so no other fault may keep it from doing so.
SOLITARY = (long_partition, full_store)
