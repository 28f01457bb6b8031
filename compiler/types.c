/* Static types. Nothing converts: types match when they are equal, or when mixed covers the gap. */
#include "compiler/types.h"

#include "compiler/diagnostics.h"

/* Whether `wide` is mixed to a depth that includes every value of `narrow`. */
static bool covers(Type wide, Type narrow)
{
    if (wide.base == TYPE_MIXED) {
        return wide.stars <= narrow.stars;
    }
    return narrow.base == TYPE_NIL && wide.stars == 0 && !type_is_number(wide);
}

bool type_match(Type a, Type b, Type *common)
{
    Type result = a;
    if (a.base == TYPE_ERROR || b.base == TYPE_ERROR) {
        result = type_of(TYPE_ERROR);
    } else if (a.base == TYPE_VOID || b.base == TYPE_VOID) {
        return false;
    } else if (a.base == b.base && a.stars == b.stars) {
        result.class_name = a.class_name == b.class_name ? a.class_name : NULL;
    } else if (covers(b, a)) {
        result = b;
    } else if (!covers(a, b)) {
        return false;
    }
    if (common) {
        *common = result;
    }
    return true;
}

Type type_array_of(Type element)
{
    if (element.base == TYPE_ERROR) {
        return element;
    }
    if (element.base == TYPE_NIL || element.stars == MAX_STARS) {
        element = type_of(TYPE_MIXED);
    }
    element.stars++;
    return element;
}

Type type_element(Type array)
{
    if (array.stars > 0) {
        array.stars--;
    }
    return array;
}

const char *type_text(Compilation *c, Type type)
{
    static const char *const bases[] = {"nil",     "int",   "float", "string", "object",
                                        "mapping", "mixed", "void",  "mixed"};
    const char *text = bases[type.base];
    if (type.class_name) {
        text = format_text(c, "object \"%s\"", type.class_name->text);
    }
    if (type.stars == 0) {
        return text;
    }
    char stars[MAX_STARS];
    memset(stars, '*', type.stars);
    return format_text(c, "%s %.*s", text, type.stars, stars);
}

/* A definition may add static, nomask and atomic to its prototype. */
static bool modifiers_agree(uint32_t a, uint32_t b)
{
    uint32_t addable = MODIFIER_UNDEFINED | MODIFIER_STATIC | MODIFIER_NOMASK | MODIFIER_ATOMIC;
    if ((a & MODIFIER_UNDEFINED) == (b & MODIFIER_UNDEFINED)) {
        return a == b;
    }
    uint32_t prototype = (a & MODIFIER_UNDEFINED) ? a : b;
    uint32_t definition = (a & MODIFIER_UNDEFINED) ? b : a;
    return ((a ^ b) & ~addable) == 0 && (prototype & ~definition) == MODIFIER_UNDEFINED;
}

static bool declared_alike(Type a, Type b)
{
    return type_equal(a, b) || a.base == TYPE_ERROR || b.base == TYPE_ERROR;
}

bool signature_agrees(const Function *a, const Function *b)
{
    if ((a->modifiers | b->modifiers) & MODIFIER_IMPLICIT) {
        return true;
    }
    uint32_t unchecked = (a->modifiers | b->modifiers) & MODIFIER_UNCHECKED;
    if (!modifiers_agree(a->modifiers | unchecked, b->modifiers | unchecked) ||
        !declared_alike(a->result, b->result) || a->parameter_count != b->parameter_count ||
        a->required != b->required) {
        return false;
    }
    for (int i = 0; i < a->parameter_count && !unchecked; i++) {
        if (!declared_alike(a->parameters[i], b->parameters[i])) {
            return false;
        }
    }
    return true;
}

const char *signature_text(Compilation *c, const Function *function)
{
    uint32_t modifiers = function->modifiers;
    const char *parameters = "";
    for (int i = 0; i < function->parameter_count; i++) {
        bool collects = (modifiers & MODIFIER_ELLIPSIS) && i == function->parameter_count - 1;
        parameters = format_text(c, "%s%s%s%s%s", parameters, i > 0 ? ", " : "",
                                 i == function->required && !collects ? "varargs " : "",
                                 type_text(c, function->parameters[i]), collects ? "..." : "");
    }
    return format_text(c, "%s%s%s%s%s%s%s(%s)", (modifiers & MODIFIER_PRIVATE) ? "private " : "",
                       (modifiers & MODIFIER_STATIC) ? "static " : "",
                       (modifiers & MODIFIER_NOMASK) ? "nomask " : "",
                       (modifiers & MODIFIER_ATOMIC) ? "atomic " : "",
                       type_text(c, function->result), function->result.stars ? "" : " ",
                       function->name->text, parameters);
}
