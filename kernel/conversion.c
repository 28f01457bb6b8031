/*
 * Carries variables over a recompilation. An instance is converted when it is next used, through
 * each version that it has missed. Plans last as long as their master, so only a recompilation that
 * changes the variables makes one.
 */
#include "kernel/master.h"
#include "vm/object.h"

/* The same type, or one that has widened to mixed. */
static bool keeps_value(Type old, Type type)
{
    if (type.base == TYPE_MIXED && type.stars <= old.stars) {
        return true;
    }
    return type.base == old.base && type.stars == old.stars &&
           (type.class_name == NULL || type.class_name == old.class_name);
}

static uint32_t find_variable(const Part *old, const Variable *variable)
{
    for (uint32_t i = 0; old != NULL && i < old->program->variable_count; i++) {
        const Variable *candidate = &old->program->variables[i];
        if (candidate->name == variable->name) {
            return keeps_value(candidate->type, variable->type) ? old->offset + i : NOT_KEPT;
        }
    }
    return NOT_KEPT;
}

/* Several programs of one name can be parts at once. The very same one is preferred. */
static const Part *find_part(const Program *old, const Program *wanted)
{
    const Part *found = NULL;
    for (const Part *part = old->parts; part != old->parts + old->part_count; part++) {
        if (part->program == wanted || (found == NULL && part->program->name == wanted->name)) {
            found = part;
        }
    }
    return found;
}

static bool changes_anything(const Conversion *plan)
{
    for (uint32_t i = 0; i < plan->count; i++) {
        if (plan->variables[i].from != i) {
            return true;
        }
    }
    return plan->count != plan->old_count;
}

Conversion *conversion_plan(const Program *old, const Program *program)
{
    Conversion *plan =
        memory_alloc(sizeof *plan + program->total_variables * sizeof plan->variables[0]);
    plan->old_count = old->total_variables;
    plan->count = program->total_variables;
    for (const Part *part = program->parts; part != program->parts + program->part_count; part++) {
        const Part *old_part = find_part(old, part->program);
        for (uint32_t i = 0; i < part->program->variable_count; i++) {
            uint32_t index = part->offset + i;
            plan->variables[index].from =
                old_part != NULL && old_part->program == part->program
                    ? old_part->offset + i
                    : find_variable(old_part, &part->program->variables[i]);
            plan->variables[index].initial = program->defaults[index];
        }
    }
    if (!changes_anything(plan)) {
        free(plan);
        return NULL;
    }
    return plan;
}

/* Follows a variable back through the versions, to its value or to where it was new. */
static Value trace_back(const Master *master, uint32_t layout, uint32_t index, const Value *from)
{
    for (; layout > variables_layout(from); layout--) {
        const struct ConvertedVariable *step =
            &master->conversions.items[layout - 1]->variables[index];
        if (step->from == NOT_KEPT) {
            return step->initial;
        }
        index = step->from;
    }
    return from[index];
}

void host_convert(const Program *program, const Value *from, Value *to)
{
    to[-1] = value_int((int64_t)program->layout << LAYOUT_SHIFT);
    for (uint32_t i = 0; i < program->total_variables; i++) {
        to[i] = trace_back(program->master, program->layout, i, from);
    }
}
