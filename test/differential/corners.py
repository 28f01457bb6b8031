"""Tiny programs that need not be well-typed, for comparing what two compilers accept and make of it.

Each family varies one part of the language at random. Most of the programs do not compile.
"""

import re
from random import Random

Files = dict[str, str]

TYPES = ["int", "float", "string", "object", "mapping", "mixed", "int *", "string *", "mixed *", "int **",
         'object "base"']
VARIABLES = """int i, *ia, **iaa; float f; string s, *sa; object o; object "base" ob; mapping m; mixed x, y, *xa;
i = 3; f = 1.5; s = "ab"; o = ob = this_object(); m = ([ 1 : 2, "ab" : 3 ]); x = 1; y = "2";
ia = ({ 1, 0 }); sa = ({ "a", "b" }); xa = ({ 1, "b" }); iaa = ({ ({ 1, 0 }), ({ 2 }) });
"""
LEAVES = ["i", "f", "s", "o", "ob", "m", "x", "y", "x", "ia", "sa", "xa", "iaa", "0", "1", "1.0", '"a"', "nil", "({ })",
          "({ 1 })", "([ ])", "none()", "text()", "any()", "global"]
EXPRESSIONS = [
    *(f"($e {operator} $e)" for operator in "+ + + - - * / % & | ^ << >> < >= == == != && ,".split()),
    *(f"($place {operator} $e)" for operator in "= = = += += -= *= /= %= &= |= ^= <<=".split()),
    "(- $e)", "(+ $e)", "(~ $e)", "(! $e)", "($place ++)", "(-- $place)", "$e[$e]", "$e[0]", "$e[$e .. $e]", "$e[.. 0]",
    "(($type) $e)", "(($type) $e)", "(i ? $e : $e)", "($e ? $e : $e)", "({ $e, $e })", "({ $e })", "([ $e : $e ])",
    "$e->text()", '($e <- "base")', "catch($e)", "sizeof($e)", "strlen($e)", "typeof($e)", "implode($e, $e)",
    "sscanf($e, \"%d\", $place)", "take($e)", "take($e, $e)", "take($e...)", "gather($e...)", "gather($e, $e)",
    "map_indices($e)", "allocate($e)", "(({ $place, $place }) = $e)", "call_other($e, $e)", "status($e)[5]",
]
PLACES = ["i", "f", "s", "o", "ob", "m", "x", "ia", "sa", "xa", "iaa", "global", "ia[0]", "s[0]", "m[1]", "xa[1]",
          "sa[0]",
          "iaa[0]", "sa[0][0]", "$e[0]"]
USES = ["show($e);", "show($e);", "show($place = $e);", "$e;", "if ($e) show(1);", "return $e;",
        "switch ($e) { case 1: show(1); break; default: show(0); }", 'switch ($e) { case "ab": show(1); }',
        "rlimits ($e; -1) { show(1); }"]
HELPERS = """int global; void none() { } string text() { return "t"; } mixed any() { return 1; }
int take(int a, varargs string b) { return a; } mixed gather(int rest...) { return rest; }
"""
STATEMENTS = [
    "show(i++);", "show(i++);", ";", "{ $s $s }", "{ int i; $s }", "{ $s int j; }", "{ }", "if (i & 1) $s",
    "if (i) $s else $s",
    "while (n++ < 2) $s", "do $s while (n++ < 2);", "for (; n++ < 2; ) $s", "break;", "continue;", "return i;",
    "switch (i) { $case $s $case $s }", "switch (i) { $case $s $s $case $case $s }", "switch (i) { int j; $case $s }",
    "switch (i) { }", "$case $s", "catch { $s }", "catch { $s } : $s", "try { $s } catch (...) { $s }", 'error("e");',
    "rlimits (-1; -1) { $s }", "one: $s", "two: $s", "if (n++ < 2) goto one;", "if (n++ < 2) goto two;",
]
CASES = ["case 0:", "case 1:", "case 2:", "case 1 .. 3:", "case 5 .. 4:", "default:", "case 'a':", "case -1:",
         "case nil:"]
FAULTS = [
    "show ( 1 , 1 / n , 2 ) ;", "x = ( { 1 , 2 } ) [ i + 1 ] ;", 'i = fail ( 1 , "a" ) + 1 ;', "o -> fail ( 1 , 2 ) ;",
    'error ( "a" + s ) ;', "if ( i && fail ( ) ) show ( 1 ) ;", "for ( i = 0 ; i < 2 ; i += fail ( ) ) n = 1 ;",
    "while ( fail ( ) ) n = 1 ;", "do n = 1 ; while ( fail ( ) ) ;", "return i ? fail ( ) : 2 ;", "i = y ;",
    "return y ;",
    "ia[5] = 1 + 2 ;", "x = ( [ 1 : 2 , 3 : fail ( ) ] ) ;", 'switch ( fail ( ) ) { case 1 : break ; }',
    "s = s [ 1 .. 9 ] ;", "x = ( int ) s ;", 'sscanf ( s , "%s%s" , s , s ) ;', "x = x + ia + 1 ;",
    "i = :: strlen ( x ) ;",
]
MACRO_TOKENS = ["A", "B", "F", "G", "F(", "G(", "(", ")", ")", ",", "a", "b", "1", "+", '"s"', "'c'", "/**/", "2.5",
                "-"]


def expand(random: Random, template: str, kinds: dict[str, list[str]], leaves: dict[str, list[str]], depth: int) -> str:
    def phrase(match: re.Match[str]) -> str:
        at_end = match[1] in leaves and (depth <= 0 or random.random() < 0.3)
        return expand(random, random.choice((leaves if at_end else kinds)[match[1]]), kinds, leaves, depth - 1)

    return re.sub(r"\$(\w+)", phrase, template)


def with_main(main: str, **others: str) -> Files:
    ending = '\nvoid begin(object left) { show(metered("test")); "/driver"->finished(); }\n'
    return {"base.c": "\n", "left.c": "\n", "right.c": "\n", "main.c": main + ending} | {
        f"{name}.c": text for name, text in others.items()}


def expression(random: Random) -> Files:
    kinds = {"e": EXPRESSIONS, "place": PLACES, "type": TYPES}
    use = expand(random, random.choice(USES), kinds, {"e": LEAVES}, random.choice([1, 1, 2]))
    result = random.choice(TYPES) if use.startswith("return") else "mixed"
    return with_main(f'inherit "base";\n{HELPERS}{result} test() {{\n{VARIABLES}{use}\n}}')


def statement(random: Random) -> Files:
    body = expand(random, "$s $s", {"s": STATEMENTS, "case": CASES}, {"s": STATEMENTS[:3]}, 3)
    return with_main(f"int n;\nint test() {{\nint i;\n{body}\n}}")


def layout(random: Random) -> Files:
    """An error in a statement that is spread over several lines."""
    text = "".join(word + random.choice("  \n") for word in random.choice(FAULTS).split())
    return with_main('inherit "base";\nint n;\nint fail(mixed all...) {\n'
                     'show(call_trace()[sizeof(call_trace()) - 2][3]); error("failed"); }\n'
                     f"int test() {{\n{VARIABLES}{text}\n}}")


def macro(random: Random) -> Files:
    def tokens(*extra: str) -> str:
        return " ".join(random.choices([*MACRO_TOKENS, *extra], k=random.randrange(5)))

    use = tokens("F(A)", "G(B, 1)", "F(F(1))")
    return with_main(f"#define A {tokens()}\n#define B {tokens()}\n#define F(a) {tokens('a', '#a', 'a ## 1')}\n"
                     f"#define G(a, b) {tokens('a', 'b', '#b', 'a ## b')}\n"
                     "#define QUOTE(a) #a\n#define TEXT(a) QUOTE(a)\n"
                     f'string test() {{ return implode(explode(TEXT(({use})), " "), ""); }}')


def heir(random: Random, name: str, parents: list[str]) -> str:
    """A program with some declarations of f() and v, and a function that shows what they mean in it."""
    def sometimes(chance: float, *choices: str) -> str:
        return random.choice(choices) if random.random() < chance else ""

    def head() -> str:
        return (sometimes(0.25, "static ", "static ", "private ", "private ", "nomask ", "atomic ", "static nomask ")
                + (sometimes(0.15, "mixed", "void") or "string")
                + " f(" + sometimes(0.12, "varargs int a", "int a...") + ")")

    inherited = [parent for parent in parents if random.random() < 0.75]
    random.shuffle(inherited)
    text = "".join(f'{sometimes(0.3, "private ")}inherit {parent} "{parent}";\n' for parent in inherited)
    text += sometimes(0.15, "int v;\n", "private int v;\n", "private int v;\n", "static int v;\n")
    text += sometimes(0.15, head() + ";\n")
    calls = ["f()"] * 6 + ["this_object()->f()"] + ["++v"] * ("v;" in text) + ["::f()"] * bool(inherited)
    calls += [f"{parent}::f()" for parent in inherited]
    caller = f"mixed in_{name}() {{ return {sometimes(0.6, *calls) or 0}; }}\n"
    definition = head()
    definition = sometimes(0.7, definition + (" { }\n" if "void" in definition else f' {{ return "{name}"; }}\n'))
    text += caller + definition if random.random() < 0.05 else definition + caller
    others = "".join(f"all_{parent}(); " for parent in inherited)
    return text + f"mixed all_{name}() {{ catch(show(in_{name}())); {others}}}\n"


def inheritance(random: Random) -> Files:
    test = ("mixed test() { all_main(); catch(show(this_object()->f())); show(!!status(this_object())[6]);\n"
            'return explode(function_object("f", this_object()), "/")[1]; }')
    return with_main(heir(random, "main", ["left", "right", *(["base"] if random.random() < 0.3 else [])]) + test,
                     base=heir(random, "base", []), left=heir(random, "left", ["base"]),
                     right=heir(random, "right", ["base"]))
