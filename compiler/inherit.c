/*
 * Inheritance. Each inherit adds the parts of its program that are not there yet, and may make
 * others more visible. When the list has ended, every inherited function is chained to its Name.
 *
 * Among the declarations of one name, those drop out that lie in a program which another one's
 * program inherits: they are overridden. Of the rest, a definition beats a prototype, and two
 * definitions are rivals.
 */
#include "compiler/inherit.h"

#include "compiler/diagnostics.h"

static bool is_undefined(const Declaration *declaration)
{
    return declaration->function->modifiers & MODIFIER_UNDEFINED;
}

static bool is_final(const Declaration *declaration)
{
    return (declaration->function->modifiers & MODIFIER_NOMASK) && !is_undefined(declaration);
}

bool declaration_acts_as_kfun(const Compilation *c, const Declaration *declaration)
{
    bool in_auto = declaration->part == own_part(c)
                       ? c->host.is_auto
                       : c->ancestors.items[declaration->part].program->interface->is_auto;
    return in_auto && (declaration->function->modifiers & MODIFIER_STATIC) &&
           !is_undefined(declaration);
}

bool declaration_is_virtual(const Compilation *c, const Declaration *declaration)
{
    if (declaration->part != own_part(c) &&
        c->ancestors.items[declaration->part].visibility != VISIBILITY_PUBLIC) {
        return false;
    }
    return !(declaration->function->modifiers & MODIFIER_PRIVATE) && !is_final(declaration) &&
           !declaration_acts_as_kfun(c, declaration);
}

/* The program's own parts are among the ancestors already. */
static void add_ancestor(Compilation *c, Name *name, Program *program)
{
    name->ancestor = (uint16_t)(c->ancestors.count + 1);
    Ancestor ancestor = {
        .program = program,
        .places = arena_alloc(&c->arena, program->part_count * sizeof *ancestor.places),
        .kinships = arena_alloc(&c->arena, name->ancestor * sizeof *ancestor.kinships),
    };
    for (uint32_t i = 0; i < program->part_count; i++) {
        ancestor.places[i] =
            names_get_interned(&c->names, program->parts[i].program->name)->ancestor - 1;
        ancestor.kinships[ancestor.places[i]] =
            program->parts[i].is_private ? KINSHIP_PRIVATE : KINSHIP_PUBLIC;
    }
    *VECTOR_ADD(c->ancestors) = ancestor;
    c->inherited_variables += program->variable_count;
}

static bool add_part(Compilation *c, SourcePosition at, Program *program, Visibility visibility)
{
    Name *name = names_get_interned(&c->names, program->name);
    if (program->name == c->program->name) {
        compile_fatal(c, at, "%s would inherit an older version of itself", name->text);
        return false;
    }
    if (name->ancestor == 0) {
        if (c->ancestors.count + 1 == MAX_PARTS) {
            compile_fatal(c, at, "a program cannot consist of more than %d programs", MAX_PARTS);
            return false;
        }
        add_ancestor(c, name, program);
    }
    Ancestor *ancestor = &c->ancestors.items[name->ancestor - 1];
    if (ancestor->program != program) {
        compile_fatal(c, at,
                      "two versions of %s are inherited; destruct and recompile the programs "
                      "that inherit the older one",
                      name->text);
        return false;
    }
    if (visibility > ancestor->visibility) {
        ancestor->arrival =
            ancestor->visibility == VISIBILITY_HIDDEN ? c->inherits.count : ancestor->arrival;
        ancestor->visibility = visibility;
        ancestor->position = at;
    }
    return true;
}

void inherit_program(Compilation *c, SourcePosition at, Program *program, bool is_private)
{
    *VECTOR_ADD(c->inherits) = program;
    Visibility visibility = is_private ? VISIBILITY_PRIVATE : VISIBILITY_PUBLIC;
    for (uint32_t i = 0; i < program->part_count; i++) {
        const Part *part = &program->parts[i];
        if (!add_part(c, at, part->program, part->is_private ? VISIBILITY_HIDDEN : visibility)) {
            return;
        }
    }
    if (c->inherited_variables > MAX_VARIABLES) {
        compile_fatal(c, at, "an object cannot have more than %d variables", MAX_VARIABLES);
    }
}

/* After a failed inherit nothing more is checked, as most errors would follow from it. */
void inherit_path(Compilation *c, SourcePosition at, uint32_t modifiers, Name *label,
                  const Node *path)
{
    if (modifiers & ~(uint32_t)MODIFIER_PRIVATE) {
        compile_error(c, at, "an inherit can be private, and takes no other modifier");
    }
    if (c->inherits_closed) {
        compile_fatal(c, at, "inherits must come before all variables and functions");
    } else if (c->host.is_auto) {
        compile_fatal(c, at, "the auto object cannot inherit");
    } else if (c->inherits.count == MAX_PARTS) {
        compile_fatal(c, at, "a program cannot have more than %d inherits", MAX_PARTS);
    }
    if (c->stopped || node_is_error(path)) {
        c->stopped = true;
        return;
    }
    const char *text = arena_text(&c->tree, path->text->bytes, path->text->length);
    bool is_private = modifiers & MODIFIER_PRIVATE;
    Program *program = strlen(text) == path->text->length
                           ? c->host.inherit(c->host.source.context, text, is_private)
                           : NULL;
    if (program == NULL) {
        compile_fatal(c, path->position, "cannot inherit \"%s\"", text);
        return;
    }
    inherit_program(c, at, program, is_private);
    if (label && label->labelled) {
        compile_error(c, at, "the label %s already names the inherit of %s", label->text,
                      c->ancestors.items[label->labelled - 1].program->name->text);
    } else if (label) {
        label->labelled = names_get_interned(&c->names, program->name)->ancestor;
    }
}

/* Between a program and one that it inherits privately, the later to become visible prevails. */
static bool prevails(const Compilation *c, uint32_t part, uint32_t other)
{
    const Ancestor *heir = &c->ancestors.items[part > other ? part : other];
    const Ancestor *parent = &c->ancestors.items[part > other ? other : part];
    Kinship kinship = heir->kinships[parent - c->ancestors.items];
    bool heir_prevails = kinship == KINSHIP_PUBLIC || heir->arrival >= parent->arrival;
    return kinship != KINSHIP_NONE && heir_prevails == (part > other);
}

static bool is_overridden(const Compilation *c, const Name *name, const Declaration *declaration,
                          const bool *admitted)
{
    for (const Declaration *other = name->inherited; other; other = other->next) {
        if (other != declaration && admitted[other->part] &&
            prevails(c, other->part, declaration->part)) {
            return true;
        }
    }
    return false;
}

static bool holds(const Compilation *c, const Name *name, const Declaration *declaration,
                  const bool *admitted)
{
    return admitted[declaration->part] && !is_overridden(c, name, declaration, admitted);
}

static Choice choose(const Compilation *c, const Name *name, const bool *admitted)
{
    Choice choice = {0};
    for (Declaration *declaration = name->inherited; declaration && !choice.rival;
         declaration = declaration->next) {
        if (!holds(c, name, declaration, admitted)) {
            continue;
        }
        if (choice.winner == NULL || (is_undefined(choice.winner) && !is_undefined(declaration))) {
            choice.winner = declaration;
        } else if (!is_undefined(declaration)) {
            choice.rival = declaration;
        }
    }
    return choice;
}

Choice inherit_choose_under(const Compilation *c, const Name *label, const Name *name)
{
    const Ancestor *ancestor = &c->ancestors.items[label->labelled - 1];
    bool admitted[MAX_PARTS] = {0};
    for (uint32_t i = 0; i < ancestor->program->part_count; i++) {
        admitted[ancestor->places[i]] = !ancestor->program->parts[i].is_private;
    }
    return choose(c, name, admitted);
}

/* Reports two declarations from unrelated programs that no override could reconcile. */
static bool check_siblings(Compilation *c, const Declaration *later, const Declaration *earlier)
{
    SourcePosition at = c->ancestors.items[later->part].position;
    const Function *first = earlier->function;
    const Function *second = later->function;
    if (is_undefined(later) || is_undefined(earlier)) {
        if (signature_agrees(first, second)) {
            return true;
        }
        compile_error(c, at, "%s declares %s, but %s declares %s", first->program->name->text,
                      signature_text(c, first), second->program->name->text,
                      signature_text(c, second));
        return false;
    }
    if (is_final(later) || is_final(earlier)) {
        compile_error(c, at, "nomask function %s() is inherited from both %s and %s",
                      first->name->text, first->program->name->text, second->program->name->text);
        return false;
    }
    return true;
}

static void check_coexistence(Compilation *c, Name *name, const bool *admitted)
{
    const Declaration *holding[MAX_PARTS];
    size_t count = 0;
    for (const Declaration *earlier = name->inherited; earlier; earlier = earlier->next) {
        if (!holds(c, name, earlier, admitted)) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            if (!check_siblings(c, holding[i], earlier)) {
                name->excused = true;
                return;
            }
        }
        holding[count++] = earlier;
    }
}

static void bring_functions(Compilation *c, uint32_t part)
{
    const Ancestor *ancestor = &c->ancestors.items[part];
    Program *program = ancestor->program;
    Declaration *declarations =
        arena_alloc(&c->arena, program->function_count * sizeof *declarations);
    for (uint32_t i = 0; i < program->function_count; i++) {
        Function *function = &program->functions[i];
        if (function->modifiers & MODIFIER_PRIVATE) {
            continue;
        }
        if (ancestor->visibility == VISIBILITY_PRIVATE && (function->modifiers & MODIFIER_NOMASK)) {
            compile_error(c, ancestor->position,
                          "%s cannot be inherited privately, because its %s() is nomask",
                          program->name->text, function->name->text);
        }
        Name *name = names_get_interned(&c->names, function->name);
        declarations[i] =
            (Declaration){.function = function, .part = part, .next = name->inherited};
        name->inherited = &declarations[i];
    }
}

static void bring_variables(Compilation *c, uint32_t part)
{
    const Ancestor *ancestor = &c->ancestors.items[part];
    const Program *program = ancestor->program;
    for (uint32_t i = 0; i < program->variable_count; i++) {
        const Variable *variable = &program->variables[i];
        if (variable->modifiers & MODIFIER_PRIVATE) {
            continue;
        }
        Name *name = names_get_interned(&c->names, variable->name);
        if (name->global) {
            compile_error(c, ancestor->position, "variable %s is inherited from both %s and %s",
                          name->text, c->ancestors.items[name->global->part].program->name->text,
                          program->name->text);
            name->global->type = type_of(TYPE_ERROR);
            continue;
        }
        name->global = arena_alloc(&c->arena, sizeof *name->global);
        *name->global = (Global){.name = name, .type = variable->type, .part = part, .index = i};
    }
}

void inherit_close(Compilation *c)
{
    if (c->inherits_closed) {
        return;
    }
    c->inherits_closed = true;
    bool visible[MAX_PARTS] = {0};
    bool exported[MAX_PARTS] = {0};
    for (uint32_t part = 0; part < c->ancestors.count; part++) {
        visible[part] = c->ancestors.items[part].visibility >= VISIBILITY_PRIVATE;
        exported[part] = c->ancestors.items[part].visibility == VISIBILITY_PUBLIC;
        if (visible[part]) {
            bring_functions(c, part);
            bring_variables(c, part);
        }
    }
    for (Name *name = c->names.first; name; name = name->next) {
        if (name->inherited) {
            check_coexistence(c, name, visible);
            name->visible = choose(c, name, visible);
            name->exported = choose(c, name, exported);
        }
    }
}
