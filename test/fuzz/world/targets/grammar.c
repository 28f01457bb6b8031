/* The input is a grammar, a zero byte and a text. A grammar that is cached gives the same result.
 */

int agrees;

mixed *same(mixed *parts)
{
    return parts;
}
mixed *count(mixed *parts)
{
    return ({sizeof(parts)});
}
mixed *nothing(mixed *parts)
{
    return ({});
}
mixed *reject(mixed *parts)
{
    return nil;
}
mixed *fail(mixed *parts)
{
    error("failed");
}
mixed *nest(mixed *parts)
{
    return parse_string("w = /./ S: S w S:", "ab");
}

private
int size_of(mixed *result)
{
    return (result) ? sizeof(result) : -1;
}

void feed(string input)
{
    string grammar, text;
    int alternatives;

    agrees = 1;
    if (sscanf(input, "%s\0%s", grammar, text) == 2) {
        alternatives = strlen(text) % 4;
        agrees = size_of(parse_string(grammar, text, alternatives)) ==
                 size_of(parse_string(grammar, text, alternatives));
    }
}

string check()
{
    return (agrees) ? nil : "the second parse differs from the first";
}
