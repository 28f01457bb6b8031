/* Programs: their constants, their symbols, and what declared types admit. */
#include "vm/program.h"

enum {
    LONGEST_INTERNED = 64
};

Program *program_new(const char *name, size_t length)
{
    Program *program = memory_zeroed(1, sizeof *program);
    program->name = string_intern(name, length);
    return program;
}

void program_free(Program *program)
{
    if (program != NULL) {
        arena_free(&program->arena);
        free(program);
    }
}

const String *program_string(Program *program, const char *text, size_t length)
{
    if (length <= LONGEST_INTERNED) {
        return string_intern(text, length);
    }
    String *string = arena_alloc(&program->arena, sizeof *string);
    string->space = SPACE_LENT;
    string->length = (uint32_t)length;
    string->text = arena_text(&program->arena, text, length);
    string_hash(string);
    return string;
}

static void index_symbols(Program *program, const Symbol *symbols, size_t count)
{
    size_t capacity = 2;
    while (capacity < count * 2) {
        capacity *= 2;
    }
    program->symbols = arena_alloc(&program->arena, capacity * sizeof *symbols);
    program->symbol_mask = (uint32_t)capacity - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = string_hash(symbols[i].name);
        while (program->symbols[index & program->symbol_mask].name != NULL) {
            index++;
        }
        program->symbols[index & program->symbol_mask] = symbols[i];
    }
}

static void list_defaults(Program *program)
{
    program->defaults = arena_alloc(&program->arena, program->total_variables * sizeof(Value));
    for (const Part *part = program->parts; part != program->parts + program->part_count; part++) {
        for (uint32_t i = 0; i < part->program->variable_count; i++) {
            program->defaults[part->offset + i] = type_default(part->program->variables[i].type);
        }
    }
}

Target program_target(const Function *function, const Part *part)
{
    Target target = {.function = function,
                     .part = part,
                     .code = function->code,
                     .frame_size = function->register_count * sizeof(Value)};
    bool plain = !(function->modifiers & MODIFIER_ELLIPSIS);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Type type = function->parameters[i];
        plain = plain && (type.class_name == NULL || type.stars != 0);
        if (i < TARGET_CHECKS) {
            target.accepts[i] = type_tags(type);
        }
    }
    target.plain_count = plain ? function->parameter_count : UINT16_MAX;
    return target;
}

static void prepare_calls(Program *program, Function *function)
{
    function->accepts = arena_alloc(&program->arena, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        function->accepts[i] = type_tags(function->parameters[i]);
    }
}

static const String *make_label(const Program *program, const Function *function)
{
    Buffer text = {0};
    buffer_printf(&text, "%.*s:%.*s", STRING_FORMAT(program->name), STRING_FORMAT(function->name));
    const String *label = string_intern(text.items, text.count);
    VECTOR_FREE(text);
    return label;
}

void program_seal(Program *program, const Symbol *symbols, size_t symbol_count)
{
    index_symbols(program, symbols, symbol_count);
    list_defaults(program);
    for (uint32_t i = 0; i < program->function_count; i++) {
        program->functions[i].label = make_label(program, &program->functions[i]);
        prepare_calls(program, &program->functions[i]);
        instructions_seal(program->functions[i].code, program->functions[i].code_size);
    }
}

const Symbol *program_find(const Program *program, const String *name)
{
    if (LIKELY(name->space == SPACE_INTERNED)) {
        return program_find_name(program, name);
    }
    for (uint32_t index = string_hash(name);; index++) {
        const Symbol *symbol = &program->symbols[index & program->symbol_mask];
        if (symbol->name == NULL) {
            return NULL;
        }
        if (string_equal(symbol->name, name)) {
            return symbol;
        }
    }
}

/* Several programs of one name can be parts at once. A public one counts first. */
int program_inherits(const Program *program, const String *name)
{
    int found = 0;
    for (const Part *part = program->parts + program->part_count; part-- != program->parts;) {
        if (part->program->name == name) {
            if (!part->is_private) {
                return 1;
            }
            found = -1;
        }
    }
    return found;
}

uint8_t type_tags(Type type)
{
    static const uint8_t tags[] = {
        [TYPE_NIL] = 1 << TAG_NIL,
        [TYPE_INT] = 1 << TAG_INT,
        [TYPE_FLOAT] = 1 << TAG_FLOAT,
        [TYPE_STRING] = 1 << TAG_NIL | 1 << TAG_STRING,
        [TYPE_OBJECT] = 1 << TAG_NIL | 1 << TAG_OBJECT | 1 << TAG_LIGHT,
        [TYPE_MAPPING] = 1 << TAG_NIL | 1 << TAG_MAPPING,
        [TYPE_MIXED] = UINT8_MAX,
        [TYPE_VOID] = 1 << TAG_NIL,
    };
    return type.stars != 0 ? 1 << TAG_NIL | 1 << TAG_ARRAY : tags[type.base];
}

Value type_default(Type type)
{
    if (type.stars == 0 && type.base == TYPE_INT) {
        return value_int(0);
    }
    return type.stars == 0 && type.base == TYPE_FLOAT ? value_float(0.0) : value_nil();
}
