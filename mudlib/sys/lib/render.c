/* Writes a value in LPC's notation. */

#include <type.h>

private string replace(string text, string from, string to)
{
    return implode(explode(from + text + from, from), to);
}

/* `open` holds the arrays and mappings that are being written, to stop at a cycle. */
private string render_within(mixed value, mixed *open)
{
    string *parts;
    mixed *keys;
    int i;

    switch (typeof(value)) {
    case T_NIL:
        return "nil";
    case T_INT:
        return (string) value;
    case T_FLOAT:
        value = (string) value;
        return (sscanf(value, "%*s.") + sscanf(value, "%*se") == 0) ? value + ".0" : value;
    case T_STRING:
        value = replace(replace(value, "\\", "\\\\"), "\"", "\\\"");
        return "\"" + replace(value, "\n", "\\n") + "\"";
    case T_OBJECT:
        return "<" + object_name(value) + ">";
    }
    if (sizeof(open & ({ value })) != 0) {
        return "<cycle>";
    }
    open += ({ value });
    keys = (typeof(value) == T_MAPPING) ? map_indices(value) : nil;
    parts = allocate(sizeof(keys ? keys : value));
    for (i = 0; i < sizeof(parts); i++) {
        parts[i] = keys ? render_within(keys[i], open) + ": " + render_within(value[keys[i]], open)
                        : render_within(value[i], open);
    }
    value = (sizeof(parts) == 0) ? " " : " " + implode(parts, ", ") + " ";
    return keys ? "([" + value + "])" : "({" + value + "})";
}

static string render(mixed value)
{
    return render_within(value, ({ }));
}
