/* The making and freeing of sessions. */
#include "kernel/kfun/editor/session.h"

enum {
    DEFAULT_SHIFT_WIDTH = 4,
    DEFAULT_WINDOW = 20,
    BYTES_FOR_A_LINE = 96, /* its leaf and a branch */
};

EditorSession *session_new(void)
{
    EditorSession *session = memory_zeroed(1, sizeof *session);
    session->options[OPTION_SHIFT_WIDTH] = DEFAULT_SHIFT_WIDTH;
    session->options[OPTION_WINDOW] = DEFAULT_WINDOW;
    return session;
}

static size_t size_of(const Rope *rope)
{
    return rope_bytes(rope) + rope_lines(rope) * BYTES_FOR_A_LINE;
}

size_t session_size(const EditorSession *session)
{
    size_t size = sizeof *session + size_of(session->now.text) + size_of(session->before.text) +
                  size_of(session->inserted);
    for (size_t i = 0; i < COUNT_OF(session->registers); i++) {
        size += size_of(session->registers[i]);
    }
    return size;
}

void session_clear(EditorSession *session)
{
    rope_assign(&session->now.text, NULL);
    rope_assign(&session->before.text, NULL);
    rope_assign(&session->inserted, NULL);
    for (size_t i = 0; i < COUNT_OF(session->registers); i++) {
        rope_assign(&session->registers[i], NULL);
    }
    memset(session->now.marks, 0, sizeof session->now.marks);
    session->current = 0;
    session->can_undo = session->modified = session->not_edited = false;
}

void session_free(EditorSession *session)
{
    session_clear(session);
    free(session);
}
