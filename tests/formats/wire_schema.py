"""The wire format as the source spells it, and sample messages that are encoded without the product's code."""
import functools
import re
import struct
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"


def parts_of(text):
    """Splits at the commas that are outside any brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<(") - (character in ">)")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def unwrap(spelling):
    """std::vector<Job> is ("vector", ["Job"]), and Job is ("Job", [])."""
    name, _, arguments = spelling.removeprefix("const ").partition("<")
    return name.rpartition("::")[2], parts_of(arguments[:-1])


class Schema:
    def __init__(self):
        files = sorted(path for folder in ("base", "model", "wire") for path in (SOURCE / folder).rglob("*.[ch]pp"))
        self._text = re.sub(r"//.*", "", "\n".join(path.read_text() for path in files))
        self.roots = sorted(re.findall(r"(?m)^WIRE_TYPE\((.*)\);", self._text))
        self._enums = {name: parts_of(body) for name, body in re.findall(r"enum class (\w+) : [\w:]+ {(.*?)}",
                                                                         self._text, re.S)}
        self._numbered = {name.rpartition("::")[2]: re.findall(r"f\((\d+), \w+\.(\w+)\)", body) for name, body in
                          re.findall(r"void fields\(auto& f, ([\w:]+)& \w+\) {(.*?)\n}", self._text, re.S)}
        self._aliases = {name: " ".join(meaning.split())
                         for name, meaning in re.findall(r"(?m)^using (\w+) =\s+([^;]+);", self._text)
                         if name not in self._numbered}

    def constant(self, name):
        return int(re.search(rf"{name} = (\d+)", self._text)[1])

    def alternatives(self, variant):
        return unwrap(self._aliases[variant])[1]

    @functools.cache
    def fields(self, name):
        """(number, name, type) of each."""
        if name == "IndexSet":
            return [(1, "runs", "std::vector<Run>")]
        if name not in self._numbered:
            return []
        body = re.search(rf"(?ms)^( *)struct {name} {{(.*?)^\1}};", self._text)[2]
        return [(int(number), member, re.search(rf"(?m)^ +(\S[^\n(=;]*) {member}(?: =[^;]*|{{[^;]*)?;", body)[1])
                for number, member in self._numbered[name]]

    def values(self, name):
        """(number as written, name) of each."""
        values, base, offset = [], "", -1
        for entry in self._enums.get(name, []):
            value, _, given = map(str.strip, entry.partition("="))
            base, offset = ("", int(given)) if given.isdigit() else (given, 0) if given else (base, offset + 1)
            values.append((f"{base}+{offset}" if base else offset, value))
        return values

    def numbers(self):
        """A line for each field, alternative and enum value that can reach the wire."""
        lines, seen = set(), set()

        def visit(spelling, holder):
            name, arguments = unwrap(spelling)
            if name == "variant":
                lines.update(f"{holder} {number} {each}" for number, each in enumerate(arguments, 1))
            for each in arguments:
                visit(each, holder)
            if arguments or name in seen:
                return
            seen.add(name)
            if name in self._aliases:
                if unwrap(self._aliases[name])[0] != "variant":
                    lines.add(f"{name} is {self._aliases[name]}")
                visit(self._aliases[name], name)
            lines.update(f"{name} {number} {value}" for number, value in self.values(name))
            for number, member, kind in self.fields(name):
                lines.add(f"{name} {number} {member} {'variant' if unwrap(kind)[0] == 'variant' else kind}")
                visit(kind, f"{name}.{member}")

        for root in [*self.roots, *self._numbered]:
            visit(root, root)
        return sorted(lines, key=lambda line: [word.zfill(9) if word.isdigit() else word for word in line.split()])

    def samples(self, spelling):
        """Messages of that type with every field set, which between them hold every alternative."""
        name, arguments = unwrap(spelling)
        if name in self._aliases:
            return self.samples(self._aliases[name])
        if name == "Run":
            return [field(1, 1) + field(2, 7) + field(3, 3)]
        if name == "vector":
            return self._field_samples(1, "element", spelling)
        if name == "variant":
            return [sample for number, each in enumerate(arguments, 1)
                    for sample in self._value_samples(number, each, each)]
        choices = [self._field_samples(*each) for each in self.fields(name)]
        return [b"".join(each[turn % len(each)] for each in choices)
                for turn in range(max(map(len, choices), default=1))]

    def _field_samples(self, number, member, spelling):
        name, arguments = unwrap(self._aliases.get(spelling, spelling))
        holds_values = name in ("vector", "optional", "shared_ptr")
        return self._value_samples(number, member, arguments[0] if holds_values else spelling)

    def _value_samples(self, number, member, spelling):
        value = self._scalar(unwrap(self._aliases.get(spelling, spelling))[0], number, member)
        return [field(number, each) for each in ([value] if value else self.samples(spelling))]

    def _scalar(self, name, number, member):
        if name in self._enums:
            plain = [value for value, _ in self.values(name) if isinstance(value, int)]
            return max([1, *plain]) if plain else number
        if re.fullmatch(r"u?int(\d+_t)?|size_t|char|seconds|microseconds|sys_time|sys_days|Mebibytes", name):
            return number
        bits_of_fraction = int.from_bytes(struct.pack(">d", number / 64))
        return {"bool": 1, "string": member.encode(), "double": bits_of_fraction}.get(name)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, list):
        return b"".join(field(number, each) for each in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value % 2**64)
    content = value.encode() if isinstance(value, str) else bytes(value)
    return varint(number << 3 | 2) + varint(len(content)) + content
