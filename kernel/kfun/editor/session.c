/* The making and freeing of sessions. */
#include "kernel/kfun/editor/session.h"

enum {
    DEFAULT_SHIFT_WIDTH = 4,
    DEFAULT_WINDOW = 20,
};

EditorSession *session_new(void)
{
    EditorSession *session = memory_zeroed(1, sizeof *session);
    session->options[OPTION_SHIFT_WIDTH] = DEFAULT_SHIFT_WIDTH;
    session->options[OPTION_WINDOW] = DEFAULT_WINDOW;
    return session;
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
