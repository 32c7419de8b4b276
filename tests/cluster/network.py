"""Several hosts on one machine: each has a network namespace, an address and a name, and all share the files."""
import contextlib
import dataclasses
import os
import subprocess
from pathlib import Path

from harness import Cluster, poll


class Namespace:
    """Lasts as long as a process that reads a pipe from the test, so that even a killed test leaves none behind."""

    def __init__(self, *more_kinds):
        kinds = ("--net", "--uts", *more_kinds)
        self._holder = subprocess.Popen(["unshare", *kinds, "sh", "-c", "echo && exec cat"],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline(), "cannot make a namespace"
        self.pid = self._holder.pid
        # Not 'ip netns exec', which mounts a fresh /sys and so hides the cgroups.
        self.enter = ("nsenter", f"--target={self.pid}", *kinds)

    def seen_from_outside(self, path):
        return Path(f"/proc/{self.pid}/root{path}")

    def holds(self, pid):
        try:
            return pid != self.pid and os.readlink(f"/proc/{pid}/ns/net") == os.readlink(f"/proc/{self.pid}/ns/net")
        except OSError:
            return False

    def run(self, script):
        subprocess.run([*self.enter, "sh", "-ec", script], env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, check=True)

    def close(self):
        self._holder.communicate()


@dataclasses.dataclass
class Host(Cluster):
    name: str = ""
    address: str = ""
    namespace: Namespace = None
    disk: Path = None  # Its small disk, as the test reaches it.

    def fill_disk(self):
        """Takes all the room that there is just now."""
        with contextlib.suppress(OSError), open(self.disk / "filler", "ab", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))

    def free_disk(self):
        (self.disk / "filler").unlink()

    def lead(self, *options):
        """Starts the controller here."""
        self.up_options = ("--listen", self.address, *options)
        self.up()

    def join(self, head, *token_options, agent_options=()):
        """Starts an agent here with a new token, and waits until it is connected."""
        token = head.run("slipway", "token", *token_options)
        agent = self.start_daemon("agent", "--join", head.address, "--token", token, *agent_options)
        log = self.dir / "log/by-hand.log"
        poll(lambda: agent.poll() is not None or "connected to the controller" in log.read_text(), "the agent to join")
        assert agent.poll() is None, log.read_text()
        return agent


class Network:
    """A bridge that is connected to nothing but its hosts."""

    def __init__(self, bin, folder, work):
        self._bin, self._folder, self._work = bin, folder, work
        self._switch = Namespace()
        self._namespaces = [self._switch]
        self._hosts = []
        self._switch.run("ip link add switch type bridge; ip link set switch up")

    def host(self, name, disk=None, megabytes=16):
        """A new machine, on which nothing runs yet. disk is a part of its folder that is to be a tmpfs of its own."""
        namespace = Namespace("--mount") if disk else Namespace()
        self._namespaces.append(namespace)
        address = f"192.0.2.{len(self._hosts) + 1}"
        self._switch.run(f"ip link add to-{name} type veth peer name eth0 netns {namespace.pid};"
                         f"ip link set to-{name} master switch up")
        namespace.run(f"hostname {name}; ip link set lo up; ip address add {address}/24 dev eth0; ip link set eth0 up")
        host = Host(self._bin, self._folder / name, self._work, namespace.enter, name=name, address=address,
                    namespace=namespace)
        if disk:
            place = host.dir / disk
            namespace.run(f"mkdir -p {place}; mount -t tmpfs -o size={megabytes}m,mode=755 none {place}")
            host.disk = namespace.seen_from_outside(place)
            host.prefix += ("env", "-C", str(self._work))
        self._hosts.append(host)
        return host

    def unplug(self, host):
        self._switch.run(f"ip link set to-{host.name} nomaster")

    def plug(self, host):
        self._switch.run(f"ip link set to-{host.name} master switch")

    def close(self):
        """Ends the hosts in the order of their making, so the controller's can still cancel the others' jobs."""
        with contextlib.ExitStack() as stack:
            for part in [*self._namespaces, *reversed(self._hosts)]:
                stack.callback(part.close)
