"""Makes the program of a seed.

A program is a diamond: left.c and right.c inherit base.c, and main.c inherits both. The master of left.c,
a clone and a light-weight object keep main company, and all four have the functions and variables of base.c.
Function n calls only functions below n, or the version of n that it overrides, so every program ends.
"""

import functools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from grammar import RULES, TYPES
from phrase import Phrase

Item = TypeVar("Item")

FUNCTIONS = 5
TASKS = 3  # as in lib/auto.c
KINDS = list(TYPES)
RESULTS = KINDS + ["int", "int", "int", "string", "list", "mixed"]
STATEMENT_KINDS = {"statement", "switch", "block", "guarded", "task_step", "rarity"}
FIRST_VALUES = {
    "int": "3", "float": "1.5", "string": '"text"', "ints": "({ 4, 5, 6 })", "strings": '({ "one", "two", "a" })',
    "list": '({ 7, "b", ({ 8 }) })', "grid": "({ ({ 1, 2, 3 }), ({ 4, 5 }), ({ 6, 7 }) })",
    "map": '([ 0 : 1, 1 : ({ 2 }), "a" : "z" ])', "mixed": "2", "object": "this_object()",
}

BASE = (
    "".join(f"{TYPES[kind]}the_{kind};\n" for kind in KINDS)
    + "object master, clone, light;\n"
    + "void create() { " + " ".join(f"the_{kind} = {FIRST_VALUES[kind]};" for kind in KINDS)
    + " master = clone = light = this_object(); }\n"
    + "mixed *state() { return ({ " + ", ".join(f"the_{kind}" for kind in KINDS) + " }); }\n"
    + "void meet(object a, object b, object c) { master = a; clone = b; the_object = light = c; }\n"
    + "void put(int key, mixed value) { the_mixed = the_map[key] = value; }\n"
    + "void share(int *a, mixed *b, mapping c) { the_ints = a; the_list = b; the_map = c; }\n"
    + "int count(mixed values...) { the_mixed = values; return sizeof(values); }\n"
    + "object operator+ (int more) { the_int += more; return new_object(this_object()); }\n"
    + "int operator< (int other) { return the_int < other; }\n"
    + "mixed operator[] (mixed key) { return the_map[key]; }\n"
    + "void operator[]= (mixed key, mixed value) { the_map[key] = value; }\n"
)


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[str]
    optional: bool  # the last parameter may be left out
    modifier: str


@dataclass
class Scope:
    variables: dict[str, list[str]]
    calls: list[tuple[str, Function]]  # with what may stand before the name
    result: str
    loops: int = 0
    locals_used: dict[str, None] = field(default_factory=dict)


@functools.cache
def split(template: str) -> list[str]:
    """Text and the names of phrases, in turn."""
    return re.split(r"\$([a-z_]+)", template.replace("`", "\n"))


class Generator:
    def __init__(self, seed: int) -> None:
        # Python promises a stable sequence for random() alone.
        self.random = random.Random(seed).random
        self.labels = 0
        self.scope = Scope({}, [], "int")
        self.functions = [self.signature(f"f{number}") for number in range(FUNCTIONS)]

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.random() * len(items))]

    def signature(self, name: str) -> Function:
        parameters = [self.pick(RESULTS) for _ in range(self.pick([0, 1, 2, 3]))]
        modifier = self.pick(["", "", "", "atomic ", "atomic ", "static "])
        return Function(name, self.pick(RESULTS), parameters, bool(parameters) and self.random() < 0.2, modifier)

    def fill(self, kind: str, template: str, depth: int) -> Phrase:
        """`depth` is how many more statements may nest, or how many more expressions."""
        pieces = split(template)
        self.labels += 1
        label = str(self.labels)
        parts: list[str | Phrase] = []
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                parts.append(piece.replace("%%", label))
            elif kind in STATEMENT_KINDS and piece not in STATEMENT_KINDS and piece != "loop_block":
                parts.append(self.phrase(piece, self.pick([1, 2, 2, 3])))
            else:
                # A template that only names another kind is no level of nesting.
                free = template == f"${piece}" or kind in ("block", "guarded")
                parts.append(self.phrase(piece, depth if free else depth - 1))
        return Phrase(kind, parts)

    def phrase(self, kind: str, depth: int) -> Phrase:
        if kind in RULES:
            rule = RULES[kind]
            is_leaf = depth <= 0 or (kind in TYPES and self.random() < 0.25)
            return self.fill(kind, self.pick(rule.leaves if is_leaf else rule.branches), depth)
        if kind == "loop_block":
            self.scope.loops += 1
            block = self.phrase("block", depth)
            self.scope.loops -= 1
            return block
        if kind == "jump":
            return Phrase(kind, [self.pick(["break;", "continue;"]) if self.scope.loops else "show(i);"])
        if kind == "return":
            return self.fill(kind, f"return ${self.scope.result};", 2)
        type_name, _, role = kind.rpartition("_")
        return self.variable(type_name) if role == "var" else self.call(type_name, depth)

    def variable(self, kind: str) -> Phrase:
        name = self.pick(self.scope.variables[kind])
        if name.startswith("my_"):
            self.scope.locals_used[kind] = None
        return Phrase("variable", [name])

    def call(self, kind: str, depth: int) -> Phrase:
        choices = [call for call in self.scope.calls if call[1].result == kind or kind == "mixed"]
        if not choices:
            return self.fill("call", f"(({TYPES[kind].strip()}) opaque(${kind}))".replace("(mixed) ", ""), depth)
        prefix, function = self.pick(choices)
        omitted = function.optional and self.random() < 0.5
        arguments = ", ".join(f"${parameter}" for parameter in function.parameters[:-1 if omitted else None])
        template = f"{prefix}{function.name}({arguments})"
        if kind == "mixed":
            template = f"opaque({template})"
        elif "->" in prefix:
            template = f"(({TYPES[kind].strip()}) {template})"
        return self.fill("call", template, depth)

    def definition(self, function: Function, calls: list[tuple[str, Function]], body: str) -> Phrase:
        variables = {kind: [f"the_{kind}", f"my_{kind}"] for kind in KINDS}
        variables["int"] += ["my_int", "other_int", "hidden"]
        parameters = []
        for index, kind in enumerate(function.parameters):
            variables[kind] += [f"p{index}"] * 2
            optional = function.optional and index == len(function.parameters) - 1
            parameters.append(f"{'varargs ' if optional else ''}{TYPES[kind]}p{index}")
        self.scope = Scope(variables, calls, function.result)
        statements = self.fill("block", body, 2)
        used = self.scope.locals_used
        return Phrase("function", [
            f"{function.modifier}{TYPES[function.result]}{function.name}({', '.join(parameters)})\n{{\n",
            "int i, other_int; " + "".join(f"{TYPES[kind]}my_{kind}; " for kind in used) + "\n",
            *(Phrase("statement", [f"my_{kind} = {self.pick([FIRST_VALUES[kind], f'the_{kind}'])};\n"])
              for kind in used),
            statements, "\n}\n",
        ])

    def calls_below(self, limit: int, supers: list[str]) -> list[tuple[str, Function]]:
        prefixes = ["", "", "$object->", *supers]
        return [(prefix, function) for function in self.functions[:limit] for prefix in prefixes]

    def file(self, name: str, head: str, defined: Sequence[int], supers: list[str]) -> Phrase:
        parts: list[str | Phrase] = [head, "private int hidden;\n"]
        for number in defined:
            function = self.functions[number]
            calls = self.calls_below(number, supers) + [(prefix, function) for prefix in supers] * 3
            body = "`".join(self.pick(["$statement", "$guarded"]) for _ in range(self.pick([1, 2, 3])))
            if function.modifier == "atomic " and self.random() < 0.6:
                body += '`$effect;`if ($condition) error("undo");'
            parts.append(self.definition(function, calls, body + "`$return"))
        return Phrase(name, parts)

    def program(self) -> Phrase:
        left, right, main = ([n for n in range(FUNCTIONS) if self.random() < 0.25] for _ in range(3))
        main = sorted({*main} | ({*left} & {*right}))
        files = [
            self.file("base.c", BASE, range(FUNCTIONS), []),
            self.file("left.c", 'inherit "base";\n', left, ["::"]),
            self.file("right.c", 'inherit "base";\n', right, ["::"]),
            self.file("main.c", 'inherit left "left";\ninherit right "right";\n', main, ["left::", "right::"]),
        ]
        for number in range(TASKS):
            files[-1].parts.append(self.definition(
                Function(f"task{number}", "int", [], False, ""),
                self.calls_below(FUNCTIONS, ["left::"]), "`".join(["$task_step"] * 6)))
        return Phrase("program", [*files])


def generate(seed: int) -> Phrase:
    return Generator(seed).program()
