"""The first inputs of each fuzz target, taken from the project's cases and configurations."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LITERAL = rb'"(?:[^"\\\n]|\\.)*"'
JOINED = LITERAL + rb"(?:\s*\+?\s*" + LITERAL + rb")*"


def cases(*folders: str) -> Iterator[bytes]:
    """The cases in those folders, or all, without their description and expected output."""
    for path in sorted((ROOT / "test").rglob("*.case")):
        if not folders or path.parent.name in folders:
            text = path.read_bytes().partition(b"-- expect --")[0]
            yield text[text.find(b"\n-- ") + 1 :]


def strings(source: bytes) -> list[bytes]:
    """The string constants in LPC source, with macros for strings expanded and sums joined."""
    for name, text in re.findall(rb"#define (\w+) +(" + JOINED + rb")", source):
        source = text.join(re.split(rb"\b" + name + rb"\b", source))
    found = []
    for joined in re.findall(JOINED, source):
        try:
            with warnings.catch_warnings(action="ignore"):
                found.append(b"".join(ast.literal_eval("b" + part.decode()) for part in re.findall(LITERAL, joined)))
        except (SyntaxError, ValueError):
            continue  # an escape that Python does not share with LPC
    return found


def source() -> Iterator[bytes]:
    return cases()


def config() -> Iterator[bytes]:
    yield (ROOT / "hydra.conf.example").read_bytes().replace(b'"mudlib"', b'"/"')
    required = b'directory = "/"; auto_object = "/auto"; driver_object = "/driver";\n'
    for text in strings((ROOT / "test/unit/config_test.c").read_bytes()):
        yield required + text


def save() -> Iterator[bytes]:
    for case in cases("files"):
        for text in strings(case) if b"restore_object" in case else []:
            yield text if text.endswith(b"\n") else b"value " + text + b"\n"


def grammar() -> Iterator[bytes]:
    for case in cases("parse_string"):
        texts = strings(case)
        for rules, text in zip(texts, texts[1:]):
            if b":" in rules:
                yield re.sub(rb"\? *\w+", b"? same", rules) + b"\0" + text
    yield b"w = /./ S: S S ? count S: w ? nest S: w ? reject S: ? nothing S: '!' ? fail\0abc"


def editor() -> Iterator[bytes]:
    for case in cases("editor"):
        yield b"\n".join(strings(case))


def sscanf() -> Iterator[bytes]:
    for case in cases():
        for call in re.findall(rb"sscanf\(" + LITERAL + rb", " + LITERAL, case):
            yield b"\0".join(reversed(strings(call)))


def telnet() -> Iterator[bytes]:
    for text in strings((ROOT / "test/unit/telnet_test.c").read_bytes()):
        yield b"\2" + text
    for case in cases("network"):
        yield b"\0" + b"".join(strings(b"\n".join(re.findall(rb"^send .*", case, re.MULTILINE))))
    yield b"\xff" + b"long line " * 300


def encoding() -> Iterator[bytes]:
    """A record for each kind of value in docs/snapshot_format.md, as the two variables of an object."""
    values = [
        (b"\0", b""), (b"\1\x54", b""), (b"\2" + bytes(6) + b"\xf8\x3f", b""), (b"\3\3one", b""),
        (b"\x08\3two", b""), (b"\x09\x40" + b"x" * 64, b""), (b"\4\3\0", b""), (b"\5\7", b"\2\x0a\0\1\2"),
        (b"\6\7", b"\1\2\3\1k\x0a\0\1\4\0"), (b"\5\7", b"\xd8\4" + b"\1\2" * 600),
        *((b"\7\7" + bytes([slot, 0]), b"\3\1\0\x0a\0\0") for slot in range(1, 12)),
    ]
    callouts = [b"", b"\0\1\2\x08\0\x08\3use\1\1\2", b"\1\1\2\x08\0\3\3use\2\x0b\0\5\x09\1\x0a\0",
                b"\0\1\3\4\x7f" + bytes(8) + b"\x08\3use\0"]
    for value, contents in values:
        for record in callouts:
            yield bytes([len(record)]) + b"\3\1\0" + value + b"\1\2" + contents + record


SAMPLES: dict[str, Callable[[], Iterator[bytes]]] = {
    function.__name__: function for function in (source, config, save, grammar, editor, sscanf, telnet, encoding)
}
