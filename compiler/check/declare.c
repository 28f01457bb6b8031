/*
 * Declarations. A faulty one is still entered, if need be with the type that suits everything,
 * so that its uses are not reported as well.
 */
#include "compiler/check/declare.h"

#include "compiler/check/statement.h"
#include "compiler/diagnostics.h"
#include "compiler/generate/generate.h"
#include "compiler/inherit.h"

Declarator *declarator_new(Compilation *c, SourcePosition at, int stars, Name *name)
{
    Declarator *declarator = arena_alloc(&c->tree, sizeof *declarator);
    declarator->name = name;
    declarator->position = at;
    declarator->stars = stars;
    return declarator;
}

Type declare_object_type(Compilation *c, const Node *path)
{
    if (node_is_error(path) || c->stopped) {
        return type_of(TYPE_ERROR);
    }
    const char *text = arena_text(&c->tree, path->text->bytes, path->text->length);
    const String *name =
        strlen(text) == path->text->length
            ? c->host.object_type(c->host.source.context, path->position.file, text)
            : NULL;
    if (name == NULL) {
        compile_error(c, path->position, "\"%s\" is not a valid object type", text);
        return type_of(TYPE_ERROR);
    }
    recipe_note_type(&c->recipe, name);
    return (Type){.base = TYPE_OBJECT, .class_name = name};
}

Type declare_stars(Compilation *c, SourcePosition at, Type type, int stars)
{
    if (stars > MAX_STARS) {
        compile_error(c, at, "a type cannot have more than %d stars", MAX_STARS);
        return type_of(TYPE_ERROR);
    }
    if (stars > 0 && type.base == TYPE_VOID) {
        compile_error(c, at, "there are no arrays of void; did you mean mixed *?");
        return type_of(TYPE_ERROR);
    }
    type.stars = type.base == TYPE_ERROR ? 0 : (uint8_t)stars;
    return type;
}

static Type variable_type(Compilation *c, Type base, const Declarator *declarator)
{
    Type type = declare_stars(c, declarator->position, base, declarator->stars);
    if (type.base == TYPE_VOID) {
        compile_error(c, declarator->position, "%s cannot be void: only a function's result can",
                      declarator->name->text);
        return type_of(TYPE_ERROR);
    }
    return type;
}

Local *declare_local(Compilation *c, SourcePosition at, Name *name, Type type)
{
    Body *body = &c->body;
    Scope *block = body->scope->block;
    if (name->local && name->local->scope == block) {
        compile_error(c, at, "%s is already declared in this block, at %s", name->text,
                      position_text(c, name->local->position, at));
        type = type_of(TYPE_ERROR);
    }
    if (body->next_register == MAX_REGISTERS) {
        compile_fatal(c, at, "a function cannot have more than %d variables", MAX_REGISTERS);
        body->next_register--;
    }
    Local *local = arena_alloc(&c->tree, sizeof *local);
    *local = (Local){
        .name = name,
        .type = body->unchecked ? type_of(TYPE_MIXED) : type,
        .declared = type,
        .position = at,
        .slot = (Register)body->next_register++,
        .scope = block,
        .hidden = name->local,
        .next = block->locals,
    };
    if (body->next_register > body->local_registers) {
        body->local_registers = body->next_register;
    }
    name->local = block->locals = local;
    return local;
}

static void declare_global(Compilation *c, SourcePosition at, Name *name, Type type,
                           uint32_t modifiers)
{
    const Global *old = name->global;
    if (old && old->part == own_part(c)) {
        compile_error(c, at, "variable %s is already declared, at %s", name->text,
                      position_text(c, old->position, at));
        type = type_of(TYPE_ERROR);
    } else if (old && !(modifiers & MODIFIER_PRIVATE)) {
        compile_error(c, at,
                      "variable %s is already inherited from %s; rename it or make it private",
                      name->text, c->ancestors.items[old->part].program->name->text);
    }
    if (c->inherited_variables + c->variables.count >= MAX_VARIABLES) {
        compile_fatal(c, at, "an object cannot have more than %d variables", MAX_VARIABLES);
    }
    name->global = arena_alloc(&c->arena, sizeof *name->global);
    *name->global = (Global){name, type, own_part(c), (uint32_t)c->variables.count, at};
    *VECTOR_ADD(c->variables) = (Variable){name_interned(name), type, modifiers};
}

void declare_variable(Compilation *c, Specifier specifier, const Declarator *declarator)
{
    inherit_close(c);
    SourcePosition at = declarator->position;
    Name *name = declarator->name;
    Type type = variable_type(c, specifier.type, declarator);
    if (c->body.scope) {
        if (specifier.modifiers) {
            compile_error(c, at, "local variable %s cannot have a modifier", name->text);
        }
        declare_local(c, at, name, type);
        return;
    }
    if (specifier.modifiers & ~(uint32_t)(MODIFIER_PRIVATE | MODIFIER_STATIC)) {
        compile_error(c, at, "variable %s can be private or static, and nothing else", name->text);
    }
    declare_global(c, at, name, type, specifier.modifiers);
}

static bool is_untyped(Specifier specifier)
{
    return specifier.type.base == TYPE_NIL;
}

static bool is_unchecked(const Compilation *c, Specifier specifier)
{
    return is_untyped(specifier) && c->typechecking == 0;
}

/* Puts the parameters in their order. Returns how many there are, or may be. */
static size_t list_parameters(Compilation *c, const Declarator *declarator,
                              const Declarator *parameters[MAX_PARAMETERS])
{
    size_t count = 0;
    for (const Declarator *each = declarator->parameters; each; each = each->next) {
        count++;
    }
    if (count > MAX_PARAMETERS) {
        compile_fatal(c, declarator->position, "%s() has more than %d parameters",
                      declarator->name->text, MAX_PARAMETERS);
        return 0;
    }
    size_t index = count;
    for (const Declarator *each = declarator->parameters; each; each = each->next) {
        parameters[--index] = each;
    }
    return count;
}

static Type parameter_type(Compilation *c, Specifier function, const Declarator *parameter)
{
    if (!is_untyped(parameter->specifier)) {
        Type type = variable_type(c, parameter->specifier.type, parameter);
        return is_unchecked(c, function) ? type_of(TYPE_MIXED) : type;
    }
    if (!is_unchecked(c, function)) {
        compile_error(c, parameter->position, "parameter %s needs a type", parameter->name->text);
        return type_of(TYPE_ERROR);
    }
    return type_of(TYPE_MIXED);
}

static void read_parameters(Compilation *c, Function *function, Specifier specifier,
                            const Declarator *declarator)
{
    const Declarator *parameters[MAX_PARAMETERS];
    size_t count = list_parameters(c, declarator, parameters);
    bool optional = specifier.modifiers & MODIFIER_VARARGS;
    function->parameter_count = (uint16_t)count;
    function->parameters = arena_alloc(&c->program->arena, count * sizeof(Type));
    for (size_t i = 0; i < count; i++) {
        if (parameters[i]->specifier.modifiers & MODIFIER_VARARGS) {
            if (optional) {
                compile_error(
                    c, parameters[i]->position,
                    "varargs is given twice: every parameter after the first is optional");
            }
            optional = true;
        }
        function->parameters[i] = parameter_type(c, specifier, parameters[i]);
        function->required += !optional && !(declarator->collects && i == count - 1);
    }
    if (declarator->collects && count > 0) {
        function->modifiers |= MODIFIER_ELLIPSIS;
    }
}

static Function *function_new(Compilation *c, Name *name, uint32_t modifiers, Type result)
{
    Function *function = arena_alloc(&c->arena, sizeof *function);
    function->name = name_interned(name);
    function->program = c->program;
    function->modifiers = modifiers;
    function->result = result;
    return function;
}

static Function *read_signature(Compilation *c, Specifier specifier, const Declarator *declarator)
{
    SourcePosition at = declarator->position;
    const char *name = declarator->name->text;
    uint32_t modifiers = specifier.modifiers;
    if ((modifiers & MODIFIER_PRIVATE) && (modifiers & MODIFIER_NOMASK)) {
        compile_error(c, at, "%s() cannot be both private and nomask", name);
    }
    if ((modifiers & MODIFIER_VARARGS) && c->typechecking == 2) {
        compile_error(c, at, "varargs belongs before the first optional parameter of %s()", name);
    }
    /* A private function is hidden from call_other() whether or not it says static. */
    modifiers &=
        ~(uint32_t)(MODIFIER_VARARGS | ((modifiers & MODIFIER_PRIVATE) ? MODIFIER_STATIC : 0));
    modifiers |= is_unchecked(c, specifier) ? MODIFIER_UNCHECKED : 0;
    Type result = type_of(is_unchecked(c, specifier) ? TYPE_MIXED : TYPE_VOID);
    if (!is_untyped(specifier)) {
        result = declare_stars(c, at, specifier.type, declarator->stars);
    }
    Function *function = function_new(c, declarator->name, modifiers, result);
    read_parameters(c, function, specifier, declarator);
    return function;
}

static void add_function(Compilation *c, SourcePosition at, Name *name, Function *function)
{
    if (c->functions.count == MAX_FUNCTIONS) {
        compile_fatal(c, at, "a program cannot have more than %d functions", MAX_FUNCTIONS);
    }
    name->own = arena_alloc(&c->arena, sizeof *name->own);
    *name->own = (Declaration){.function = function, .part = own_part(c), .position = at};
    *VECTOR_ADD(c->functions) = name->own;
}

static void redeclare(Compilation *c, SourcePosition at, Declaration *old, Function *function)
{
    uint32_t was = old->function->modifiers;
    if (!((was | function->modifiers) & MODIFIER_UNDEFINED)) {
        compile_error(c, at, "%s() is already defined, at %s", function->name->text,
                      position_text(c, old->position, at));
    } else if (!signature_agrees(old->function, function)) {
        compile_error(c, at, "%s does not match %s, at %s", signature_text(c, function),
                      signature_text(c, old->function), position_text(c, old->position, at));
    }
    if (!(function->modifiers & MODIFIER_UNDEFINED) || (was & MODIFIER_IMPLICIT)) {
        old->function = function;
        old->position = at;
    }
}

/*
 * Checks an override. False if it only repeats the inherited declaration. A definition must match
 * an inherited prototype, but a new prototype replaces it.
 */
static bool overrides(Compilation *c, SourcePosition at, const Name *name, const Function *function)
{
    const Declaration *inherited = name->visible.winner;
    if (inherited == NULL || name->visible.rival) {
        return true;
    }
    const Function *old = inherited->function;
    bool agrees = signature_agrees(old, function);
    if ((old->modifiers & ~function->modifiers & MODIFIER_UNDEFINED) && !agrees) {
        compile_error(c, at, "%s does not match the prototype %s, inherited from %s",
                      signature_text(c, function), signature_text(c, old),
                      old->program->name->text);
    } else if ((function->modifiers & MODIFIER_UNDEFINED) && agrees &&
               inherited == name->exported.winner && !(old->modifiers & MODIFIER_IMPLICIT) &&
               !declaration_acts_as_kfun(c, inherited)) {
        return false;
    } else if ((old->modifiers & (MODIFIER_NOMASK | MODIFIER_UNDEFINED)) == MODIFIER_NOMASK) {
        compile_error(c, at, "%s() cannot be redefined: it is nomask in %s", name->text,
                      old->program->name->text);
    }
    return true;
}

static Function *declare_function(Compilation *c, Specifier specifier, const Declarator *declarator)
{
    inherit_close(c);
    Name *name = declarator->name;
    Function *function = read_signature(c, specifier, declarator);
    if (name->own) {
        redeclare(c, declarator->position, name->own, function);
    } else if (overrides(c, declarator->position, name, function)) {
        add_function(c, declarator->position, name, function);
    }
    return function;
}

void declare_prototype(Compilation *c, Specifier specifier, const Declarator *declarator)
{
    specifier.modifiers |= MODIFIER_UNDEFINED;
    declare_function(c, specifier, declarator);
}

Declaration *declare_implicit(Compilation *c, SourcePosition at, Name *name)
{
    /* It takes any arguments, so that the error is that it is undefined. */
    Function *function = function_new(
        c, name, MODIFIER_UNDEFINED | MODIFIER_IMPLICIT | MODIFIER_ELLIPSIS, type_of(TYPE_MIXED));
    function->parameter_count = 1;
    function->parameters = arena_copy(&c->program->arena, &function->result, sizeof(Type));
    add_function(c, at, name, function);
    recipe_note_implicit(&c->recipe, name);
    return name->own;
}

void declare_function_start(Compilation *c, Specifier specifier, const Declarator *declarator)
{
    Function *function = declare_function(c, specifier, declarator);
    c->body = (Body){.function = function, .unchecked = is_unchecked(c, specifier)};
    c->unsettled = false;
    block_open(c, declarator->position);

    const Declarator *parameters[MAX_PARAMETERS];
    size_t count = list_parameters(c, declarator, parameters);
    for (size_t i = 0; i < count; i++) {
        Type type = function->parameters[i];
        if (declarator->collects && i == count - 1) {
            type = type_array_of(type);
        }
        declare_local(c, parameters[i]->position, parameters[i]->name, type)->is_preset = true;
    }
}

void declare_function_end(Compilation *c, const Node *body)
{
    if (body && c->error_count == 0) {
        generate_function(c, body);
    }
    c->body = (Body){0};
    arena_free(&c->tree);
}
