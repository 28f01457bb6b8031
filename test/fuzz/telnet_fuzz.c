/*
 * A client's bytes give the same lines and replies whether they come at once, or in small packets
 * with a hotboot after each. The first byte is the size of those packets.
 */
#include "net/telnet.h"
#include "test/fuzz/fuzz.h"

#include <string.h>

typedef struct Outcome {
    Bytes lines, replies;
    bool wants_go_ahead;
} Outcome;

static Terminal *reboot(Terminal *old)
{
    Bytes state = {0};
    terminal_save(old, &state);
    terminal_free(old);
    Terminal *terminal = terminal_create();
    Reader reader = {.rest = bytes_span(&state)};
    terminal_load(terminal, &reader);
    assert(!reader.failed && reader.rest.length == 0);
    bytes_clear(&state);
    return terminal;
}

static Outcome receive(Span input, size_t packet)
{
    Outcome outcome = {0};
    Terminal *terminal = terminal_create();
    for (size_t at = 0; at < input.length; at += packet) {
        size_t length = input.length - at < packet ? input.length - at : packet;
        terminal_receive(terminal, (Span){input.first + at, length}, &outcome.lines,
                         &outcome.replies);
        terminal = reboot(terminal);
    }
    terminal_finish(terminal, &outcome.lines);
    outcome.wants_go_ahead = terminal_wants_go_ahead(terminal);
    terminal_free(terminal);
    return outcome;
}

static bool same(const Bytes *left, const Bytes *right)
{
    return left->length == right->length &&
           (left->length == 0 || memcmp(left->first, right->first, left->length) == 0);
}

static void check_output(Span text, size_t room)
{
    Bytes output = {0};
    size_t taken = terminal_put_text(&output, text, room);
    assert(taken <= text.length && output.length <= room);
    bytes_clear(&output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2) {
        return 0;
    }
    Span input = {(const char *)data + 1, size - 1};
    Outcome whole = receive(input, input.length);
    Outcome split = receive(input, (size_t)data[0] + 1);
    assert(same(&whole.lines, &split.lines) && same(&whole.replies, &split.replies));
    assert(whole.wants_go_ahead == split.wants_go_ahead);
    for (; whole.lines.length != 0; bytes_drop_record(&whole.lines)) {
        assert(bytes_first_record(&whole.lines).length <= TERMINAL_LINE_LIMIT);
    }
    check_output(input, data[0]);
    bytes_clear(&whole.lines);
    bytes_clear(&whole.replies);
    bytes_clear(&split.lines);
    bytes_clear(&split.replies);
    return 0;
}
