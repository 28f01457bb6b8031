"""Tiny programs that call kfuns with any arguments, or put objects through their lives at random."""

from random import Random

from corners import Files, expand, with_main

# Each with the types that it takes: int, float, string, object, array, mapping or any. None opens a connection.
KFUNS = """
strlen:s explode:ss implode:as typeof:x sizeof:a allocate:i allocate_int:i allocate_float:i map_sizeof:m map_indices:m
map_values:m fabs:f floor:f ceil:f exp:f log:f log10:f sqrt:f asin:f acos:f tan:f sinh:f cosh:f fmod:ff pow:ff
atan2:ff frexp:f ldexp:fi modf:f isinf:f ctime:i hash_crc16:ss hash_crc32:ss hash_string:sss strlen(crypt:ss
!!encrypt:sss !!decrypt:sss asn_add:sss asn_sub:sss asn_mult:sss asn_div:sss asn_pow:sss asn_lshift:sis asn_mod:ss
asn_modinv:ss asn_and:ss asn_xor:ss asn_rshift:si asn_cmp:ss read_file:sii write_file:ssi remove_file:s make_dir:s
remove_dir:s restore_object:s rename_file:ss save_object:s parse_string:ssi query_editor:o compile_object:ss
clone_object:o new_object:o find_object:s function_object:so instanceof:os call_other:osx call_touch:o error:s
previous_object:i remove_call_out:i query_ip_number:o query_ip_name:o block_input:i send_message:x send_datagram:s
send_close: datagram_challenge:s this_user: users: typeof(status:x typeof(random:i typeof(object_name:o
sizeof(get_dir:s !!call_out:six !!call_out:sfx !!call_out_summand:sifx typeof(previous_program:i
typeof(preprocess_file:ss
""".split()
ARGUMENTS = {
    "i": ["0", "1", "2", "-1", "7", "64", "5000", "-5000"],
    "f": ["0.0", "1.0", "-1.0", "0.5", "2.5", "1e300", "-3.0"],
    "s": ['""', '"a"', '"ab"', '"/"', '"a/b"', '"."', '"a\\0"', '"\\1"', '"\\377"', '"a#1"', '"MD5"', '"SHA1"',
          '"crypt"',
          '"DES"', '"DES key"', '"12345678"', '"test"', '"other"', '"t=/./ s:t"', '"*"', '"//a/../a"'],
    "o": ["this_object()", "light", "clone", "dead"],
    "a": ["({ })", '({ "a", "b" })', '({ "a", 1 })', "({ nil })", "({ dead })"],
    "m": ["([ ])", "([ 1 : 2 ])", "([ dead : 1 ])"],
}


def kfun(random: Random) -> Files:
    def argument(kind: str) -> str:
        if kind == "x" or random.random() < 0.1:
            return "nil" if random.random() < 0.2 else random.choice(random.choice(list(ARGUMENTS.values())))
        return random.choice(ARGUMENTS[kind])

    def call() -> str:
        name, kinds = random.choice(KFUNS).split(":")
        kinds = random.choice([kinds] * 12 + [kinds[:-1], kinds + "x"])
        return f"catch(show({name}(({{ {', '.join(map(argument, kinds))} }})...){')' * name.count('(')}));\n"

    return with_main("mixed other(varargs mixed a) { return a; }\nmixed test() { object light, clone, dead;\n"
                     "light = new_object(this_object()); clone = clone_object(this_object());\n"
                     "destruct_object(dead = clone_object(this_object()));\n" + call() + "}")


ACTIONS = [
    *["compile_object(here + $name)"] * 3, "compile_object(here + $name, $source)",
    'compile_object(here + "right", $heir)',
    'compile_object(here + "left", $heir)',
    "(destruct_object($master), 0)", "(destruct_object($master), 0)", "(destruct_object($held), 0)",
    *["$held = clone_object($master)", "$held = new_object($master)"] * 2, "$held = $master",
    "$held = new_object($held)",
    "$object->bump()", "$object->bump()", "$object->bump()", "$object->missing()", "call_touch($object)",
    "$object->arm()", "$object->vanish()", "$object->keep($object)", "sizeof(status($object)[4])", "status($object)[2]",
    'function_object("bump", $object) != nil', '$object <- "base"', "(swapout(), 0)", "map_sizeof(by_object)",
    "by_object[$object] = 1", "$object == $object",
]
LIFE_KINDS = {
    "name": ['"base"', '"left"', '"right"'],
    "master": ["find_object(here + $name)"],
    "held": ["held[0]", "held[1]", "held[2]"],
    "object": ["$held", "$held", "$master"],
    "source": [r'"mixed count; int bump() { return count ? count++ : -1; } mixed *state() { return ({ count }); }"',
               r'"int extra, count; int bump() { return ++count + ++extra; } void create() { error(\"born\"); }"'],
    "heir": [r'"inherit \"base\"; int extra; int bump() { return ++extra * 100 + ::bump(); }"',
             r'"inherit \"base\"; string extra; int bump() { return -::bump(); }"',
             r'"private inherit \"base\"; int bump() { return ::bump(); }"'],
    "action": ACTIONS,
}
LIFE_BASE = """int count; object kept;
void create() { count = 10; show("create"); }
int bump() { return ++count; }
mixed *state() { return ({ count, !!kept }); }
int arm() { return !!call_out("fire", 0); }
static void fire() { show("fire", count); }
int vanish() { destruct_object(this_object()); return ++count; }
void keep(object other) { kept = other; }
"""


def life(random: Random) -> Files:
    """Three tasks of compiling, cloning, destructing and calling, partly in atomic functions."""
    def actions(most: int) -> str:
        return "".join(f"catch(show({expand(random, '$action', LIFE_KINDS, {}, 0)}));\n"
                       for _ in range(random.randint(1, most)))

    text = "string here; object *held; mapping by_object;\nmixed *state() { return held; }\n"
    for task in range(3):
        ending = random.choice(["", 'error("undone");'])
        text += (f"atomic void whole{task}() {{\n{actions(4)}{ending}}}\n"
                 f"void task{task}() {{\n{actions(5)}catch(whole{task}());\n{actions(3)}}}\n")
    text += """void turn(int task) {
catch(show(held));
if (task == 3) "/driver"->finished(); else { call_other(this_object(), "task" + task); call_out("turn", 0, task + 1); }
}
void begin(object left) {
here = object_name(left)[.. strlen(object_name(left)) - 5];
held = ({ clone_object(left), new_object(left), left }); by_object = ([ ]);
"/driver"->narrate(); call_out("turn", 0, 0);
}
"""
    return {"base.c": LIFE_BASE, "left.c": 'inherit "base";\n', "right.c": 'inherit "left";\n', "main.c": text}
