"""The grammar of generated LPC, as weighted templates.

A line is a weight and a template, in which $name stands for a phrase of that kind, a backtick for a line
break and %% for a number of that use alone. Every phrase named after a type has exactly that static
type; $any has whichever. Lines above the dashes are the leaves, which end the recursion, and the first leaf
is what the reducer tries in place of a phrase. generator.py supplies the kinds that depend on the scope:
$TYPE_var, $TYPE_call, $jump and $return.

Nothing here depends on what a server may choose, and little on the faults of DGD in docs/migrating.md.
"""

from dataclasses import dataclass

TYPES = {
    "int": "int ", "float": "float ", "string": "string ", "ints": "int *", "strings": "string *",
    "list": "mixed *", "grid": "int **", "map": "mapping ", "mixed": "mixed ", "object": "object ",
}

WORDS = {
    "digit": "1 0 2 3 4 5 7 9",
    "small": "0 0 0 1 1 2",
    "large": "255 256 -1 -2 -128 127 128 1000 32767 32768 -32769 65535 65536 2147483647 2147483648 -2147483648 "
             "4294967296 0x7fffffffffffffff 0x8000000000000000 0x5555555555555555 9007199254740993 'a' 0777",
    "real": "1.0 0.0 2.0 0.5 -1.0 3.0 2.5 -1.5 10.0 7.0 100.0 1024.0 1e6 4294967296.0",
    "text": r'"a" "" "b" "ab" "abc" "a,b,,c" "12" "-7" "2.5" "hello" "x1y22" "," "\n" "\0" "\xe9z" "aaaa" "Zebra"',
    "format": r'"%d" "%s,%s" "%s%d" "%d%s" "a%s" "%*s,%s" "%c%s" "%f%s" "%sb%s" "%s" "%d%*s" "%s1%s"',
    "arithmetic": "+ + - - * & | ^",
    "order": "< > <= >=",
    "equality": "== !=",
    "comparison": "< > <= >= == !=",
    "operator": "+ - * & | ^ < > <= >= == !=",
    "dynamic": "+ + + - - * / % & | ^ << >> < > <= >= == !=",
    "update": "+= += += -= -= *= /= %= &= |= ^= <<= >>=",
    "set": "+ + - & | ^",
    "set_update": "+= += -= &= |= ^=",
    "step": "++ --",
    "math": "fabs floor ceil sqrt sin cos atan exp log log10 tanh",
}

PHRASES = r"""
int:
    2 $digit
    1 $large
    6 $int_var
    1 i
    --
    8 ($int $arithmetic $int)
    3 ($int $operator $int $operator $int)
    2 ($int / ($int | 1))
    2 ($int % ($int | 1))
    1 ($int / $int_var)
    1 ($int_var % $large)
    1 ($int_var / $large)
    1 ($int << ($int & 7))
    1 ($int >> ($int & 127))
    1 ($int_var << $digit)
    1 ($int_var >> $digit)
    1 (- $int)
    1 (~ $int)
    4 $condition
    2 ($condition ? $int : $int)
    2 ($int_place = $int)
    2 ($int_place $update ($int_var & 15))
    1 ($int_place $step)
    1 ($step $int_place)
    3 $int_place
    1 $ints[$small]
    1 strlen($string)
    1 sizeof($array)
    1 map_sizeof($map)
    1 typeof($any)
    1 ((int) $float)
    1 ((int) ("" + $int))
    1 ((int) (opaque($int) $dynamic opaque($digit)))
    1 ((int) ($int $arithmetic opaque($int)))
    1 hash_crc16($string)
    1 sscanf($string, $format, $mixed_var, $mixed_var)
    1 sscanf($string, "%s%d", $string_var, $int_place)
    1 ((int) opaque(light < $int))
    1 count($any, $list...)
    4 $int_call
int_place:
    1 $int_var
    --
    5 $int_var
    3 $ints_var[$index]
    1 $grid_var[$small][$index]
    1 $ints_var[($digit + 1) * sizeof(the_ints) / 10]
    1 $string_var[$index]
    1 $strings_var[$small][$small]
index:
    1 $small
    --
    4 $small
    1 ($int & 1)
    1 (i & 3)
range:
    1 .. 0
    1 $small ..
    1 ..
    --
    2 $index ..
    5 $closed_range
closed_range:
    1 .. 0
    --
    2 .. $index
    2 $small .. $index
    1 1 .. 0
condition:
    1 ($int_var $comparison $digit)
    --
    5 ($int $comparison $int)
    2 ($float $comparison $float)
    2 ($string $comparison $string)
    1 ($ints $equality $ints)
    1 ($list_var $equality $list)
    1 ($map $equality $map)
    1 ($object $equality $object)
    1 ($mixed $equality $any)
    1 ($mixed $equality nil)
    2 ($unknown && $unknown)
    2 ($unknown || $unknown)
    2 (! $test)
    1 ($object <- "right")
test:
    1 $int_var
    --
    3 $condition
    2 $any
unknown:
    1 $int_var
    --
    2 $int_place
    1 $string_place
    1 $float_var
    2 opaque($any)
    1 $array
    1 $object
    3 ($int_var $comparison $int)
    1 ($int_var && $int_place)
    1 (! $mixed)
    1 ($unknown || $unknown)
float:
    2 $real
    3 $float_var
    --
    2 ($float + $float)
    2 ($float - $float)
    1 ($float * $float_var)
    1 (2.5 * $float)
    1 ($float / $float_var)
    1 (- $float_var)
    1 (- ($float + $float_var))
    2 ((float) ($int % 1000))
    1 ((float) $int_var)
    1 ($condition ? $float : $float)
    1 ($float_var += $float)
    1 ($float_var *= $real)
    1 ($float_var $step)
    1 $math($float)
    1 fmod($float, $float)
    1 ldexp($float, $digit)
    1 modf($float)[$small & 1]
    1 ((float) (opaque($float) * $float))
    2 $float_call
string:
    2 $text
    3 $string_var
    --
    4 ($string + $string)
    1 ($string + $string + $int + $text)
    1 ($string + $int)
    1 ($int + $string)
    1 ($string + $float)
    1 ($string + opaque($key))
    1 ((string) $int)
    1 ((string) $float)
    2 $string_var[$closed_range]
    1 ($string_var + "z")[$range]
    1 ($string + $string_var)[$closed_range]
    2 $string_place
    1 ($string_place = $string)
    1 ($string_place += $string)
    1 ($condition ? $string : $string)
    1 implode($strings, $string)
    1 ((string) (opaque($string) + opaque($key)))
    1 hash_string("MD5", $string)[.. 3]
    2 $string_call
string_place:
    1 $string_var
    --
    3 $string_var
    1 $strings_var[$index]
ints:
    1 ({ 1, 2 })
    4 $ints_var
    --
    3 ({ $int, $int, $int })
    1 ({ $int })
    4 ($ints $set $ints)
    2 $ints[$range]
    1 allocate_int($int & 3)
    2 $grid_var[$index]
    1 ($ints_var = $ints)
    1 ($ints_var $set_update $ints)
    1 ($condition ? $ints : $ints)
    1 ((int *) (opaque($ints) $set opaque($ints)))
    3 $ints_call
strings:
    1 ({ "a", "b" })
    4 $strings_var
    --
    3 ({ $string, $string })
    3 ($strings $set $strings)
    1 $strings[$range]
    2 explode($string, $string)
    1 ($strings_var $set_update $strings)
    2 $strings_call
list:
    1 ({ 1, "a" })
    5 $list_var
    --
    4 ({ $mixed, $any, $any })
    3 ($list $set $list)
    1 ($list_var $set $array)
    2 $list[$range]
    1 allocate($int & 3)
    1 map_indices($map)
    2 map_values($map)
    1 ($list_var = $list)
    1 ($list_var $set_update $list)
    1 frexp($float)
    3 $list_call
grid:
    1 ({ ({ 1, 2 }), ({ 3 }) })
    4 $grid_var
    --
    3 ({ $ints, $ints, $ints })
    2 ($grid $set $grid)
    1 $grid[$range]
    2 $grid_call
array:
    1 $ints_var
    --
    1 $ints
    1 $strings
    1 $list
    1 $grid
map:
    1 ([ ])
    6 $map_var
    --
    3 ([ $int : $any, $string : $any ])
    1 ([ opaque($key) : $any, $key : $any, $text : $any ])
    3 ($map + $map)
    1 ($map - ({ $key, $key }))
    1 ($map & ({ $key, $key }))
    1 ($map - $array)
    1 ($map & map_indices($map))
    1 $map[$key .. $key]
    1 $map[$key ..]
    1 $map[.. $key]
    1 ($map_var = $map)
    1 ($map_var += $map)
    1 ($map_var -= ({ $key }))
    3 $map_call
key:
    2 $small
    1 "a"
    --
    4 $small
    2 "a"
    2 $int
    2 $string
    1 $real
mixed:
    1 opaque(1)
    4 $mixed_var
    --
    3 opaque($any)
    4 $mixed_place
    1 $map[$key]
    1 opaque($array)[$index]
    1 opaque(light[$key])
    2 $mixed_call
mixed_place:
    1 $mixed_var
    --
    2 $mixed_var
    4 $map_var[$key]
    3 $list_var[$index]
object:
    1 this_object()
    4 $object_var
    3 light
    2 master
    2 clone
    --
    6 $object_var
    2 light
    2 clone
    1 new_object(light)
    1 (light + $int)
    1 ($condition ? $object : $object)
    1 $object_call
any:
    1 $int_var
    1 $mixed_var
    1 $ints_var
    1 $string_var
    --
    6 $int
    2 $float
    4 $string
    6 $array
    3 $map
    4 $mixed
    1 $object
    1 opaque(nil)
    1 opaque($mixed $dynamic $mixed)
    1 ($mixed_place = $any)
    1 ($condition ? $mixed : $any)
    1 catch($effect)
effect:
    1 $int_var $step
    --
    4 $int_place = $int
    3 $int_place $update ($int_var | 1) & 31
    2 $int_place += $int_var
    1 $int_var += $int
    2 $int_place $step
    1 $int_var = $mixed
    1 $int_var += $mixed
    2 $float_var = $float
    2 $string_place = $string
    2 $string_place += $string
    1 $string_var += $key
    1 $string_var = $mixed
    2 $ints_var = $ints
    1 $ints_var $set_update $ints
    1 $strings_var = $strings
    2 $list_var = $list
    1 $list_var = $array
    1 $list_var += ({ $any })
    1 $grid_var = $grid
    1 $grid_var[$index] = $ints
    1 $grid_var[$index] += $ints
    2 $map_var = $map
    6 $mixed_place = $any
    1 $mixed_place $update $mixed
    1 $mixed_place $step
    1 $mixed_place[$small] = $any
    1 $map_var[$key] = nil
    1 $object_var = $object
    1 light[$key] = $any
    1 ({ $int_var, $int_place }) = $ints
    1 ({ $mixed_place, $mixed_var }) = $list
    2 $object->put($digit, $mixed)
    2 $object->share($ints, $list, $map)
    2 $object->state()[3][$small] = $int
    1 $object->state()[5][$small] = $any
    1 $object->state()[7][$key] = $any
    1 $ints_var = $object->state()[3]
    1 $list_var = $object->state()[5]
    1 $map_var = $object->state()[7]
    2 $int_call
    1 $list_call
    1 $mixed_call
    1 $string_call
statement:
    1 ;
    6 $effect;
    2 show($any);
    --
    16 $effect;
    8 catch { $effect; }
    8 show($any, $any);
    1 show($list...);
    3 if ($test) {$block}
    2 if ($test) {$block} else if ($test) {$block} else {$block}
    2 {`int i;`for (i = 0; i < $digit % 5; i++) {$loop_block}`}
    1 {`int i;`for (i = 3; i > 0 && $test; --i) {$loop_block}`}
    1 {`int i;`while (i++ < 3) {$loop_block}`}
    1 {`int i;`do {$loop_block} while (++i < 3 && $test);`}
    1 {`int i;`again%%:`$effect;`if (++i < 3) goto again%%;`}
    1 {`int local_int; string local_string;`show(local_int, local_string);`local_string = $text;$block}
    1 $switch
    2 catch {$block}
    1 catch {$block} : {$block}
    1 try {$block} catch (...) {$block}
    1 rlimits (-1; -1) {$block}
    1 if ($condition) error("raised " + $digit);
    1 if ($int_var == $digit && clone && clone != this_object()) destruct_object(clone);
    3 if ($test) $jump
    1 if ($condition) $return
switch:
    1 ;
    --
    1 switch ($int & 7) {`case 0:$block case 1: case 2:$block break;`default:$block case 5 .. 6:$block}
    1 switch ($int) {`case -1:$block break;`case 1:$block case 1000:$block break;`case 0x100000000:$block}
    1 switch ($string) {`case "a":$block break;`case "": case nil:$block default:$block}
    1 switch ($mixed) {`case 1 .. 9:$block break;`default:$block}
block:
    1 `$statement`
    --
    1 `$statement`
    2 `$statement`$statement`
guarded:
    1 ;
    --
    6 catch {`$statement`}
    1 try {`$statement`} catch (problem) {`show(problem);`}
task_step:
    1 ;
    --
    5 $guarded
    1 $rarity
rarity:
    1 ;
    --
    6 catch { call_out("later", 0, $any, $ints_var, $list_var); }
    1 catch { remove_call_out(call_out("later", 0, $any)); }
    1 catch { compile_object(object_name(this_object())); }
    1 catch { save_object("/saved"); $effect; restore_object("/saved"); }
    1 swapout();
    1 catch { the_ints += allocate_int(200 * $digit); }
    1 catch { for (i = 0; i < 100 * $digit; i++) $map_var[i * 7 % 601] = i % 5 ? $mixed_var : nil; }
    1 catch { for (i = 0; i < 100 * $digit; i++) $string_var += $text + i; }
"""


@dataclass(frozen=True)
class Rule:
    """The templates of one kind of phrase, each repeated by its weight."""

    leaves: list[str]
    branches: list[str]


def _read_rules() -> dict[str, Rule]:
    rules = {kind: Rule(words.split(), words.split()) for kind, words in WORDS.items()}
    rule = Rule([], [])
    templates = rule.leaves
    for line in filter(None, map(str.strip, PHRASES.splitlines())):
        if line == "--":
            templates = rule.branches
        elif line[0].isdigit():
            weight, template = line.split(" ", 1)
            templates += [template] * int(weight)
        else:
            rule = rules[line.rstrip(":")] = Rule([], [])
            templates = rule.leaves
    return rules


RULES = _read_rules()
