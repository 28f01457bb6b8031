/*
 * Turns the declarations of kfuns into a sorted table, so that nothing depends on the order in
 * which files were linked. A prototype has this form, and its parameters' names are optional:
 *
 *     type name([varargs] type [name] [...], ...)
 */
#include "kernel/kfun/registry.h"

#include <ctype.h>
#include <stdio.h>

static VECTOR(Kfun *) table;

static const char *const type_names[] = {
    [TYPE_INT] = "int",       [TYPE_FLOAT] = "float",     [TYPE_STRING] = "string",
    [TYPE_OBJECT] = "object", [TYPE_MAPPING] = "mapping", [TYPE_MIXED] = "mixed",
    [TYPE_VOID] = "void",
};

static bool in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Steps over a whole word or a symbol, and the spaces after it. */
static bool accept(const char **text, const char *token)
{
    size_t length = strlen(token);
    if (strncmp(*text, token, length) != 0 || (in_name(*token) && in_name((*text)[length]))) {
        return false;
    }
    *text += length + strspn(*text + length, " ");
    return true;
}

static bool parse_type(const char **text, Type *type)
{
    for (size_t base = TYPE_INT; base < COUNT_OF(type_names); base++) {
        if (accept(text, type_names[base])) {
            *type = (Type){.base = (uint8_t)base};
            while (accept(text, "*")) {
                type->stars++;
            }
            return true;
        }
    }
    return false;
}

static const char *parse_parameters(const char **text, Kfun *kfun)
{
    bool optional = false;
    do {
        optional |= accept(text, "varargs");
        Type type;
        if (!parse_type(text, &type) || type.base == TYPE_VOID) {
            return "expected the type of a parameter";
        }
        if (kfun->parameter_count == MAX_KFUN_PARAMETERS) {
            return "too many parameters";
        }
        while (in_name(**text) || **text == ' ') {
            ++*text;
        }
        kfun->ellipsis = accept(text, "...");
        kfun->required += !optional && !kfun->ellipsis;
        bool takes_nil = type.base == TYPE_MIXED && type.stars == 0;
        uint8_t tags = type_tags(type) & ~(takes_nil ? 0 : 1 << TAG_NIL);
        kfun->accepts[kfun->parameter_count] = kfun->checks_itself ? UINT8_MAX : tags;
        kfun->parameters[kfun->parameter_count++] = type;
    } while (!kfun->ellipsis && accept(text, ","));
    return NULL;
}

static void prepare_quick_check(Kfun *kfun)
{
    kfun->quick_count = kfun->ellipsis ? MAX_KFUN_PARAMETERS : kfun->parameter_count;
    for (size_t i = 0; i < kfun->quick_count; i++) {
        uint8_t tags = kfun->accepts[i < kfun->parameter_count ? i : kfun->parameter_count - 1U];
        kfun->quick_accepts[i] = tags & ~(1 << TAG_OBJECT | 1 << TAG_LIGHT);
        kfun->quick_objects |= (tags >> TAG_OBJECT & 1) << i;
    }
}

const char *kfun_parse_prototype(Kfun *kfun)
{
    const char *text = kfun->prototype;
    kfun->parameter_count = kfun->required = 0;
    kfun->ellipsis = false;
    if (!parse_type(&text, &kfun->result)) {
        return "expected the type of the result";
    }
    if (!accept(&text, kfun->name) || !accept(&text, "(")) {
        return "expected its name and '('";
    }
    if (*text != ')' && !accept(&text, "void")) {
        const char *fault = parse_parameters(&text, kfun);
        if (fault != NULL) {
            return fault;
        }
    }
    prepare_quick_check(kfun);
    return strcmp(text, ")") == 0 ? NULL : "expected ')' at the end";
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(Kfun *const *)left)->name, (*(Kfun *const *)right)->name);
}

void kfun_registry_init(void)
{
    table.count = 0;
    for (Kfun *kfun = kfun_declarations; kfun != NULL; kfun = kfun->next) {
        *VECTOR_ADD(table) = kfun;
    }
    if (table.count > 1) {
        qsort(table.items, table.count, sizeof(Kfun *), compare_names);
    }
    kfun_declarations = NULL;
    for (size_t i = table.count; i-- > 0;) {
        Kfun *kfun = table.items[i];
        bool repeated = i > 0 && strcmp(table.items[i - 1]->name, kfun->name) == 0;
        const char *fault = repeated ? "declared twice" : kfun_parse_prototype(kfun);
        if (fault != NULL) {
            fprintf(stderr, "%s: kfun %s: %s\n", kfun->file, kfun->prototype, fault);
            abort();
        }
        kfun->next = kfun_declarations;
        kfun_declarations = kfun;
    }
}

typedef struct Name {
    const char *text;
    size_t length;
} Name;

static int compare_with_name(const void *wanted, const void *item)
{
    const Name *name = wanted;
    const char *known = (*(Kfun *const *)item)->name;
    size_t length = strlen(known);
    int order = memcmp(name->text, known, name->length < length ? name->length : length);
    return order != 0 ? order : (name->length > length) - (name->length < length);
}

const Kfun *kfun_find(const char *name, size_t length)
{
    Name wanted = {name, length};
    Kfun **found = table.count == 0 ? NULL
                                    : bsearch(&wanted, table.items, table.count, sizeof(Kfun *),
                                              compare_with_name);
    return found != NULL ? *found : NULL;
}
