/* No code is stored, so a file outlives any change to the bytecode or to the table of kfuns. */
#include "kernel/store/programs.h"

#include "compiler/compiler.h"
#include "kernel/kfun/registry.h"
#include "kernel/master.h"
#include "kernel/store/wire.h"

/* Where a converted variable comes from: one of these, or its earlier index plus their count. */
enum {
    FROM_NIL,
    FROM_ZERO,
    FROM_FLOAT_ZERO,
    FROM_VARIABLE,
};

static void encode_conversion(const Conversion *conversion, Buffer *out)
{
    wire_put(out, conversion->old_count);
    wire_put(out, conversion->count);
    for (uint32_t i = 0; i < conversion->count; i++) {
        const struct ConvertedVariable *variable = &conversion->variables[i];
        wire_put(out, variable->from != NOT_KEPT           ? FROM_VARIABLE + variable->from
                      : variable->initial.tag == TAG_FLOAT ? FROM_FLOAT_ZERO
                      : variable->initial.tag == TAG_INT   ? FROM_ZERO
                                                           : FROM_NIL);
    }
}

void programs_encode_head(const Program *program, Buffer *out)
{
    const Master *master = program->master;
    wire_put(out, program->inherit_count);
    for (uint32_t i = 0; i < program->inherit_count; i++) {
        wire_put(out, slot_of(program->inherits[i]->master->id));
    }
    wire_put_text(out, program->name->text, program->name->length);
    wire_put(out, master->id >> GENERATION_SHIFT);
    wire_put(out, master->destructed);
    wire_put_signed(out, master->compile_time);
    wire_put(out, program->total_variables);
    wire_put(out, master->conversions.count);
    for (size_t i = master->conversions.count; i-- > 0;) {
        encode_conversion(master->conversions.items[i], out);
    }
}

/* `count` is that of the variables after the conversion, and becomes that before it. */
static Conversion *decode_conversion(Wire *in, uint32_t *count)
{
    uint32_t old_count = (uint32_t)wire_take_below(in, INT32_MAX);
    uint32_t size = wire_take_count(in);
    wire_expect(in, size == *count);
    Conversion *conversion =
        memory_alloc(sizeof *conversion + size * sizeof conversion->variables[0]);
    conversion->count = size;
    conversion->old_count = *count = old_count;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t from = (uint32_t)wire_take_below(in, (uint64_t)FROM_VARIABLE + old_count);
        conversion->variables[i] = (struct ConvertedVariable){
            .from = from >= FROM_VARIABLE ? from - FROM_VARIABLE : NOT_KEPT,
            .initial = from == FROM_FLOAT_ZERO ? value_float(0.0)
                       : from == FROM_ZERO     ? value_int(0)
                                               : value_nil()};
    }
    return conversion;
}

/* Returns the count of its variables. */
static uint32_t decode_master(Wire *in, uint32_t slot, Master *master)
{
    master->id = wire_take_below(in, UINT32_MAX) << GENERATION_SHIFT | slot;
    master->destructed = wire_take_below(in, 2);
    master->compile_time = wire_take_signed(in);
    uint32_t variables = (uint32_t)wire_take_below(in, INT32_MAX);
    uint32_t count = wire_take_count(in);
    VECTOR_RESERVE(master->conversions, count);
    master->conversions.count = count;
    for (uint32_t later = variables; count-- > 0;) {
        master->conversions.items[count] = decode_conversion(in, &later);
    }
    return variables;
}

typedef VECTOR(Program *) ProgramList;

static bool compile(const char *path, uint32_t slot, Wire *in, const ProgramList *inherits)
{
    uint32_t length;
    const char *text = wire_take_text(in, &length);
    char *name = memory_text(text, length);
    Master *master = memory_zeroed(1, sizeof *master);
    uint32_t variables = decode_master(in, slot, master);
    Buffer cause = {0};
    Program *program = in->failed
                           ? NULL
                           : compiler_replay(name, (SourceText){in->next, in->left},
                                             inherits->items, inherits->count, kfun_find, &cause);
    bool sound = program != NULL && program->total_variables == variables &&
                 (master->destructed || master_find(program->name) == NULL);
    if (sound) {
        master_restore(master, program);
    } else {
        fault("%s is damaged: the program %s cannot be rebuilt%s%s", path, name,
              cause.count != 0 ? ": " : "", buffer_text(&cause));
        program_free(program);
        master_free(master);
    }
    VECTOR_FREE(cause);
    free(name);
    return sound;
}

/* Compiles the last on the stack and pops it, or else pushes an inherit that must come first. */
static bool advance(Database *database, IdList *stack, Buffer *bytes)
{
    uint32_t slot = VECTOR_LAST(*stack);
    if (!database_get(database, RECORD_PROGRAM, slot, bytes)) {
        return false;
    }
    Wire in = wire_over(bytes);
    ProgramList inherits = {0};
    for (uint32_t left = wire_take_count(&in); left != 0 && !in.failed; left--) {
        uint32_t inherit = (uint32_t)wire_take_below(&in, slot_capacity);
        if (programs[inherit] == NULL) {
            *VECTOR_ADD(*stack) = inherit;
            VECTOR_FREE(inherits);
            return true;
        }
        *VECTOR_ADD(inherits) = programs[inherit];
    }
    stack->count--;
    bool sound = compile(database_path(database), slot, &in, &inherits);
    VECTOR_FREE(inherits);
    return sound;
}

bool programs_restore(Database *database, uint64_t expected)
{
    IdList slots = {0};
    IdList stack = {0};
    Buffer bytes = {0};
    const char *path = database_path(database);
    bool sound =
        database_list(database, RECORD_PROGRAM, &slots) &&
        (slots.count == expected || fault("%s is damaged: it has %zu of %llu programs", path,
                                          slots.count, (unsigned long long)expected));
    for (size_t i = 0; sound && i < slots.count; i++) {
        uint32_t slot = slots.items[i];
        sound = (slot != 0 && slot < slot_capacity) ||
                fault("%s is damaged: it has a program %u", path, slot);
        if (sound && programs[slot] == NULL) {
            *VECTOR_ADD(stack) = slot;
        }
        while (sound && stack.count != 0) {
            sound = stack.count <= slots.count
                        ? advance(database, &stack, &bytes)
                        : fault("%s is damaged: a program inherits itself", path);
        }
    }
    VECTOR_FREE(slots);
    VECTOR_FREE(stack);
    VECTOR_FREE(bytes);
    return sound;
}
