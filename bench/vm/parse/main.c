/*
 * parse_string() on many short commands and on a long list, with rule functions.
 *
 * Result: 658603
 */

inherit "/lib/program";

#define COMMAND ("whitespace = / +/ word = /[a-z]+/ " +                         \
                 "Command: 'take' Thing Command: 'put' Thing 'in' Thing " +     \
                 "Command: 'say' Words " +                                      \
                 "Thing: Words ? thing Thing: 'the' Words ? thing " +           \
                 "Words: word Words: Words word")

#define DATA ("whitespace = / +/ number = /[0-9]+/ text = /\"[^\"]*\"/ " +      \
              "Value: number ? number Value: text Value: '[' Values ']' ? list " + \
              "Values: Value Values: Values ',' Value")

static mixed *thing(string *parts)
{
    return ({ parts });
}

static mixed *number(string *parts)
{
    return ({ (int) parts[0] });
}

static mixed *list(mixed *parts)
{
    return ({ sizeof(parts) });
}

static int run()
{
    string *commands, data;
    int i, sum;

    commands = ({ "take the rusty sword", "put apple in the old chest", "say hello to you all" });
    for (i = 0; i < 150000; i++) {
        sum = (sum * 31 + sizeof(parse_string(COMMAND, commands[i % 3]))) % MODULUS;
    }
    for (data = "[0", i = 0; i < 1000; i++) {
        data += ", [" + i + ", \"item number " + i + "\", [1, 2]]";
    }
    for (data += "]", i = 0; i < 60; i++) {
        sum = (sum * 31 + parse_string(DATA, data)[0]) % MODULUS;
    }
    return sum;
}
