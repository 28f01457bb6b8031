/*
 * editor() and query_editor(), and the table of sessions.
 *
 * A command changes its session in place, and may write files. So editor() claims its object and
 * makes the task irrevocable: no command is ever run twice or undone. Only the end of a session can
 * be undone, because an atomic function may destruct the object. The table changes only while
 * resource_users does.
 */
#include "kernel/driver.h"
#include "kernel/editors.h"
#include "kernel/kfun/editor/encoding.h"
#include "kernel/kfun/file.h"
#include "kernel/server.h"
#include "kernel/special.h"
#include "kernel/task.h"
#include "vm/kfun.h"

static SessionList sessions;
static int64_t session_count;

static void attach(EditorSession *session)
{
    LIST_INSERT_HEAD(&sessions, session, link);
    session_count++;
    special_of(session->owner)->editor = session;
}

static void free_ended(void *data)
{
    session_free(*(EditorSession **)data);
}

static void revive_ended(void *data)
{
    attach(*(EditorSession **)data);
}

void editor_destruct(Vm *vm, ObjectId object)
{
    static const EffectKind ending = {.commit = free_ended, .undo = revive_ended};
    task_change_resource(vm, &resource_users);
    EditorSession *session = special_of(object)->editor;
    *(EditorSession **)task_effect(vm, &ending, sizeof(EditorSession *)) = session;
    vm_hold(vm, session_size(session));
    LIST_REMOVE(session, link);
    session_count--;
    special_of(object)->editor = NULL;
}

void editors_export(Buffer *hotboot)
{
    sessions_encode(&sessions, hotboot);
}

bool editors_import(const Buffer *hotboot)
{
    SessionList decoded = {0};
    if (!sessions_decode(&decoded, hotboot)) {
        return false;
    }
    for (EditorSession *session; (session = LIST_FIRST(&decoded));) {
        LIST_REMOVE(session, link);
        attach(session);
    }
    return true;
}

static EditorSession *open_session(Vm *vm, ObjectId object)
{
    task_claim(vm, object);
    if (special_of(object)->connection) {
        vm_error(vm, "editor() in special purpose object");
    }
    task_make_irrevocable(vm);
    if (!special_of(object)->editor) {
        task_change_resource(vm, &resource_users);
        if (session_count >= server_config->editors) {
            vm_error(vm, "Too many editor instances");
        }
        EditorSession *session = session_new();
        session->owner = object;
        attach(session);
    }
    return special_of(object)->editor;
}

/* What the editor keeps for the task that this executor is running. */
typedef struct Run {
    EditorHost host; /* first, so that a hook finds the rest */
    Vm *vm;
    Command *command; /* while one is running */
    bool has_budget;
} Run;

static _Thread_local Run run;

static bool translate(EditorHost *host, const char *name, bool writing, char path[static PATH_SIZE])
{
    Vm *vm = ((Run *)host)->vm;
    Value typed = value_string(string_from_c(vm, name));
    Value answer =
        driver_call(vm, writing ? INTERNED("path_write") : INTERNED("path_read"), &typed, 1);
    if (answer.tag != TAG_STRING ||
        path_normalize(answer.string->text, answer.string->length, path) != PATH_OK) {
        return false;
    }
    (writing ? task_change_resource : task_read_resource)(vm, &resource_files);
    return true;
}

static void end_budget(void *data)
{
    (void)data;
    run.has_budget = false;
}

/*
 * Commands cost no ticks, as on DGD, so ticks cannot bound their time. Instead, those that a task
 * gives under a tick limit share the work that one command may do.
 */
static void grant_work(Vm *vm)
{
    static const EffectKind budget = {.commit = end_budget, .undo = end_budget};
    if (!run.has_budget) {
        task_effect(vm, &budget, 0);
    }
    if (!run.has_budget || vm_ticks_left(vm) == UNLIMITED) {
        run.host.work_left = WORK_LIMIT;
    }
    run.has_budget = true;
}

static void end_command(void *data)
{
    (void)data;
    command_free(run.command);
    run.command = NULL;
}

static Value run_command(Vm *vm, EditorSession *session, const String *text)
{
    run.vm = vm;
    run.host.translate = translate;
    run.host.output_limit = vm_settings.string_size;
    grant_work(vm);
    run.command = command_new(session, &run.host, text->text, text->length);
    vm_defer(vm, end_command, NULL);
    const Buffer *output = command_run(run.command);
    if (!output) {
        vm_error(vm, "Editor output string too long");
    }
    Value result = output->count > 0 ? value_string(string_new(vm, output->items, output->count))
                                     : value_nil();
    vm_finish_deferred(vm);

    /* A path hook may have destructed the object; its session is freed only at commit. */
    if (session->mode == MODE_QUIT && special_of(session->owner)->editor == session) {
        session_clear(session);
        editor_destruct(vm, session->owner);
    }
    return result;
}

KFUN(editor, "string editor(varargs string command)",
     "Gives a line to this object's [editor](editor.md), starting one if it has none. The result "
     "is the output, mistakes included, or nil if there is none.\n\n"
     "    editor(\"a\") => nil\n"
     "    editor(\"red fish\") => nil\n"
     "    editor(\".\") => nil\n"
     "    editor(\"s/red/blue/\") => \"blue fish\\n\"\n"
     "    editor(\"q!\") => nil\n")
{
    Value self = vm_self(vm);
    if (self.tag != TAG_OBJECT) {
        vm_error(vm, "editor() in non-persistent object");
    }
    if (!value_object_lives(vm, self)) {
        vm_error(vm, "editor() in destructed object");
    }
    file_refuse_atomic(vm, "editor");
    EditorSession *session = open_session(vm, self.object);
    if (count == 0) {
        return value_nil();
    }
    const String *text = args[0].string;
    if (run.command) {
        vm_error(vm, "Recursion in editor command");
    }
    if (memchr(text->text, '\n', text->length)) {
        vm_error(vm, "Newline in editor command");
    }
    return run_command(vm, session, text);
}

KFUN(query_editor, "string query_editor(object subject)",
     "Gives the mode of an object's editor, `\"command\"` or `\"insert\"`, or nil if it has "
     "none.\n\n"
     "    query_editor(this_object()) => nil\n"
     "    editor();\n"
     "    query_editor(this_object()) => \"command\"\n"
     "    editor(\"q\");\n")
{
    if (args[0].tag != TAG_OBJECT) {
        return value_nil();
    }
    ObjectId object = args[0].object;
    task_read_resource(vm, &resource_users);
    if (!special_of(object)->editor) {
        return value_nil();
    }
    task_claim(vm, object);
    const EditorSession *session = special_of(object)->editor;
    if (!session) {
        return value_nil();
    }
    return value_string(session->mode == MODE_COMMAND ? INTERNED("command") : INTERNED("insert"));
}
