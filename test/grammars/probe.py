"""Runs samples on a server, and reports what each call returned, which functions it called and its ticks."""

import importlib.machinery
import importlib.util
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from samples import Sample

SAMPLES_IN_A_RUN = 200
PROGRAM = """
#include <status.h>
#include <type.h>

int calls, reject_every;
string log;

string show(mixed value)
{
    string text;
    int i;

    if (typeof(value) != T_ARRAY) {
        return dump(value);
    }
    for (text = "(", i = 0; i < sizeof(value); i++) {
        text += show(value[i]);
    }
    return text + ")";
}

mixed *called(string name, mixed *parts)
{
    log += " " + name + "/" + sizeof(parts);
    calls++;
    return (reject_every && calls % reject_every == 0) ? nil : ({ ({ name, calls }) + parts });
}

string read_on(string name, string unread)
{
    log += " " + name + "@" + strlen(unread);
    return unread;
}

void probe(string grammar, string text, int alternatives, int every)
{
    mixed result;
    string error;
    int ticks;

    calls = 0;
    reject_every = every;
    log = "";
    rlimits (-1; 1000000) {
        error = catch(result = parse_string(grammar, text, alternatives), ticks = status()[ST_TICKS]);
    }
    if (result && sscanf(log, "%*s@") != 0) {
        result = sizeof(result);    /* DGD garbles the tokens between two such calls */
    }
    say((error ? 0 : 1000000 - ticks) + " " + (error ? dump(error) : show(result)) + log);
}
"""


@dataclass(frozen=True)
class Answer:
    ticks: int
    outcome: str


def load_runner() -> ModuleType:
    path = Path(__file__).resolve().parents[1] / "conformance/run"
    loader = importlib.machinery.SourceFileLoader("conformance", str(path))
    specification = importlib.util.spec_from_loader(loader.name, loader)
    assert specification
    module = importlib.util.module_from_spec(specification)
    loader.exec_module(module)
    return module


RUNNER = load_runner()


def run_program(server: Path, source: str, timeout: float) -> tuple[list[str], str]:
    """What /main.c says, and what went wrong with the server, if anything."""
    with tempfile.TemporaryDirectory(prefix="grammars-") as scratch:
        trial = RUNNER.Trial({"/main.c": source}, Path(scratch), [str(server.resolve())], timeout)
        failure = ""
        try:
            trial.run("boot\nwait\n")
        except RUNNER.Failure as error:
            failure = str(error)
        return [line[2:] for line in trial.log_lines() if line.startswith("@ ")], failure


def literal(text: str) -> str:
    escaped = [character if " " <= character <= "~" and character not in '"\\' else f"\\{ord(character):03o}"
               for character in text]
    return " +\n".join('"' + "".join(escaped[start:start + 200]) + '"' for start in range(0, len(text) or 1, 200))


def program_for(samples: list[Sample]) -> str:
    grammars = {grammar: number for number, grammar in enumerate(dict.fromkeys(sample.grammar for sample in samples))}
    functions = {name: mark for grammar in grammars for mark, name in re.findall(r"([?<])\s*([A-Za-z_]\w*)", grammar)}
    lines = [PROGRAM]
    for name, mark in functions.items():
        if mark == "?" and name.startswith("rule"):
            lines.append(f'mixed *{name}(mixed *parts) {{ return called("{name}", parts); }}')
        elif mark == "<" and name.startswith("input_function"):
            lines.append(f'string {name}(string unread) {{ return read_on("{name}", unread); }}')
    lines += [f"string grammar{number}() {{ return {literal(grammar)}; }}" for grammar, number in grammars.items()]
    calls = (f"probe(grammar{grammars[sample.grammar]}(), {literal(sample.text)}, {sample.alternatives}, "
             f"{sample.reject_every});" for sample in samples)
    return "\n".join([*lines, "void main() {", *calls, "}\n"])


def answers(server: Path, samples: list[Sample], timeout: float) -> list[Answer | None]:
    """None stands for a sample on which the server died or hung."""
    found: list[Answer | None] = []
    while batch := samples[len(found):len(found) + SAMPLES_IN_A_RUN]:
        said, failure = run_program(server, program_for(batch), timeout)
        lines = [match for line in said if (match := re.fullmatch(r"(\d+) (.*)", line))]
        found += [Answer(int(line[1]), line[2]) for line in lines]
        if len(lines) < len(batch):
            found.append(None)
        elif failure:
            raise RuntimeError(failure)
    return found
