/*
 * Linking. Inherited code is never changed: each of its calls gets a Target in the Part that runs
 * it here. A virtual call in a public part goes to whatever its name means in this program. Any
 * other call keeps the function that it had when its own program was linked.
 */
#include "compiler/link.h"

#include "compiler/diagnostics.h"
#include "compiler/inherit.h"

static bool has_modifier(const Declaration *declaration, uint32_t modifier)
{
    return declaration->function->modifiers & modifier;
}

static const Declaration *own_public(const Name *name)
{
    return name->own && !has_modifier(name->own, MODIFIER_PRIVATE) ? name->own : NULL;
}

void link_check(Compilation *c)
{
    for (const Name *name = c->names.first; name; name = name->next) {
        if (name->excused) {
            continue;
        }
        if (name->own && !own_public(name) && has_modifier(name->own, MODIFIER_UNDEFINED)) {
            compile_error(c, name->own->position, "private function %s() is never defined",
                          name->text);
        }
        if (name->exported.rival && !own_public(name)) {
            compile_error(c, c->ancestors.items[name->exported.winner->part].position,
                          "%s() is inherited from both %s and %s, so this program must define it",
                          name->text, name->exported.rival->function->program->name->text,
                          name->exported.winner->function->program->name->text);
        }
    }
}

static Target target_of(const Compilation *c, const Declaration *declaration)
{
    return program_target(declaration->function, &c->program->parts[declaration->part]);
}

/* What the virtual calls of inherited code reach. Of rivals it is the last, even a private one. */
static const Declaration *override_of(const Name *name)
{
    return own_public(name) ? name->own : name->visible.winner;
}

static void link_inherited_part(Compilation *c, uint32_t number)
{
    const Ancestor *ancestor = &c->ancestors.items[number];
    const Program *inherited = ancestor->program;
    const Interface *interface = inherited->interface;
    const Target *originals = inherited->parts[inherited->part_count - 1].targets;
    Program *program = c->program;
    Part *part = &program->parts[number];

    part->offsets = arena_alloc(&program->arena, inherited->part_count * sizeof *part->offsets);
    for (uint32_t i = 0; i < inherited->part_count; i++) {
        part->offsets[i] = program->parts[ancestor->places[i]].offset;
    }
    part->targets = arena_alloc(&program->arena, interface->call_count * sizeof *part->targets);
    for (uint32_t i = 0; i < interface->call_count; i++) {
        Target original = originals[i];
        if (interface->is_virtual[i] && !part->is_private) {
            const Name *name = names_get_interned(&c->names, original.function->name);
            part->targets[i] = target_of(c, override_of(name));
        } else {
            uint32_t place = ancestor->places[original.part - inherited->parts];
            part->targets[i] = program_target(original.function, &program->parts[place]);
        }
    }
}

static void link_own_part(Compilation *c)
{
    Program *program = c->program;
    Part *part = &program->parts[own_part(c)];
    part->offsets = arena_alloc(&program->arena, program->part_count * sizeof *part->offsets);
    for (uint32_t i = 0; i < program->part_count; i++) {
        part->offsets[i] = program->parts[i].offset;
    }

    size_t count = c->callees.count;
    Interface *interface = program->interface = arena_alloc(&program->arena, sizeof *interface);
    interface->is_auto = c->host.is_auto;
    interface->call_count = (uint32_t)count;
    interface->is_virtual = arena_alloc(&program->arena, count * sizeof *interface->is_virtual);
    part->targets = arena_alloc(&program->arena, count * sizeof *part->targets);
    for (size_t i = 0; i < count; i++) {
        const Callee *callee = &c->callees.items[i];
        const Declaration *declaration = callee->fixed;
        if (declaration == NULL) {
            declaration = callee->name->own ? callee->name->own : callee->name->visible.winner;
            interface->is_virtual[i] = declaration_is_virtual(c, declaration);
        }
        part->targets[i] = target_of(c, declaration);
    }
}

static void link_parts(Compilation *c)
{
    Program *program = c->program;
    program->part_count = own_part(c) + 1;
    program->parts = arena_alloc(&program->arena, program->part_count * sizeof *program->parts);
    for (uint32_t i = 0; i < program->part_count; i++) {
        Part *part = &program->parts[i];
        part->program = i < own_part(c) ? c->ancestors.items[i].program : program;
        part->is_private = i < own_part(c) && c->ancestors.items[i].visibility != VISIBILITY_PUBLIC;
        part->offset = program->total_variables;
        program->total_variables += part->program->variable_count;
    }
    for (uint32_t i = 0; i < own_part(c); i++) {
        link_inherited_part(c, i);
    }
    link_own_part(c);
}

static void *keep(Program *program, const void *items, size_t size)
{
    return size ? arena_copy(&program->arena, items, size) : NULL;
}

static void link_members(Compilation *c)
{
    Program *program = c->program;
    program->function_count = (uint32_t)c->functions.count;
    program->functions = arena_alloc(&program->arena, c->functions.count * sizeof(Function));
    for (size_t i = 0; i < c->functions.count; i++) {
        Declaration *declaration = c->functions.items[i];
        if (has_modifier(declaration, MODIFIER_UNDEFINED)) {
            emit_prototype(c, declaration->function, declaration->position.line);
        }
        program->functions[i] = *declaration->function;
        declaration->function = &program->functions[i];
    }
    program->variable_count = (uint32_t)c->variables.count;
    program->variables = keep(program, c->variables.items, c->variables.count * sizeof(Variable));
    program->inherit_count = (uint32_t)c->inherits.count;
    program->inherits = (Program **)keep(program, (const void *)c->inherits.items,
                                         c->inherits.count * sizeof(Program *));
}

void link_program(Compilation *c)
{
    link_members(c);
    link_parts(c);

    Program *program = c->program;
    Symbol *symbols = arena_alloc(&c->arena, c->names.count * sizeof *symbols);
    const Function **undefined =
        (const Function **)arena_alloc(&c->arena, c->names.count * sizeof(Function *));
    size_t symbol_count = 0;
    for (const Name *name = c->names.first; name; name = name->next) {
        const Declaration *declaration = own_public(name) ? name->own : name->exported.winner;
        if (declaration == NULL || declaration_acts_as_kfun(c, declaration)) {
            continue;
        }
        if (has_modifier(declaration, MODIFIER_UNDEFINED)) {
            undefined[program->undefined_count++] = declaration->function;
        } else {
            symbols[symbol_count++] = (Symbol){
                .name = declaration->function->name,
                .target = target_of(c, declaration),
                .is_static = has_modifier(declaration, MODIFIER_STATIC),
            };
        }
    }
    program->undefined = (const Function **)keep(program, (const void *)undefined,
                                                 program->undefined_count * sizeof(Function *));
    program_seal(program, symbols, symbol_count);
}
