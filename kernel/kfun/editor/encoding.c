/*
 * The version, each session's fields in turn, and the CRC-32 of all that. One function lists the
 * fields for both directions. Decoding accepts only what the commands can safely work on.
 */
#include "kernel/kfun/editor/encoding.h"

#include "net/bytes.h"

#include <zlib.h>

enum {
    ENCODING_VERSION = 1
};

/* Writes to `bytes`, or if that is NULL reads from `reader`. */
typedef struct Codec {
    Bytes *bytes;
    Reader reader;
} Codec;

static uint64_t code_number(Codec *codec, uint64_t number, uint64_t most)
{
    if (codec->bytes) {
        bytes_put_number(codec->bytes, number);
        return number;
    }
    number = reader_number(&codec->reader);
    codec->reader.failed |= number > most;
    return codec->reader.failed ? 0 : number;
}

static void code_count(Codec *codec, int64_t *number, size_t most)
{
    *number = (int64_t)code_number(codec, (uint64_t)*number, most);
}

static void code_flag(Codec *codec, bool *flag)
{
    *flag = code_number(codec, *flag, 1) != 0;
}

static void code_text(Codec *codec, char *text, size_t size)
{
    if (codec->bytes) {
        bytes_put_record(codec->bytes, (Span){text, strlen(text)});
        return;
    }
    Span record = reader_record(&codec->reader);
    codec->reader.failed |= record.length >= size;
    if (!codec->reader.failed && record.length > 0) {
        memcpy(text, record.first, record.length);
    }
}

static void code_rope(Codec *codec, Rope **rope)
{
    size_t lines = code_number(codec, rope_lines(*rope), BUFFER_LINE_LIMIT);
    for (size_t i = 0; i < lines && !codec->reader.failed; i++) {
        if (codec->bytes) {
            Line line = rope_line(*rope, i);
            bytes_put_record(codec->bytes, (Span){line.text, line.length});
        } else {
            Span line = reader_record(&codec->reader);
            codec->reader.failed |= line.length > LINE_LIMIT;
            *rope = rope_join(*rope, rope_of_line(line.first, line.length));
        }
    }
}

static void code_version(Codec *codec, Version *version)
{
    code_rope(codec, &version->text);
    for (size_t i = 0; i < LETTERS; i++) {
        code_count(codec, &version->marks[i], INT32_MAX);
    }
    code_count(codec, &version->landing, INT32_MAX);
}

static void code_session(Codec *codec, EditorSession *session)
{
    session->owner = code_number(codec, session->owner, UINT64_MAX);
    code_version(codec, &session->now);
    code_version(codec, &session->before);
    code_flag(codec, &session->can_undo);
    code_count(codec, &session->current, INT32_MAX);

    session->mode = (EditorMode)code_number(codec, session->mode, MODE_CHANGE);
    if (session->mode != MODE_COMMAND) {
        code_rope(codec, &session->inserted);
        code_count(codec, &session->insert_last, rope_lines(session->now.text));
        code_count(codec, &session->insert_first, (size_t)session->insert_last + 1);
        codec->reader.failed |= session->insert_first == 0;
    }
    for (size_t i = 0; i < COUNT_OF(session->registers); i++) {
        code_rope(codec, &session->registers[i]);
    }
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        code_count(codec, &session->options[i], INT32_MAX);
    }
    code_text(codec, session->file, sizeof session->file);
    code_flag(codec, &session->modified);
    code_flag(codec, &session->not_edited);
    code_text(codec, session->search, sizeof session->search);
    code_text(codec, session->substitute, sizeof session->substitute);
    code_text(codec, session->replacement, sizeof session->replacement);
}

static uint64_t checksum(Span span)
{
    return crc32_z(0, (const unsigned char *)span.first, span.length);
}

void sessions_encode(const SessionList *sessions, Buffer *encoded)
{
    Bytes body = {0};
    EditorSession *session;
    LIST_FOREACH(session, sessions, link)
    {
        code_session(&(Codec){.bytes = &body}, session);
    }
    Bytes whole = {0};
    bytes_put_number(&whole, ENCODING_VERSION);
    bytes_put_record(&whole, bytes_span(&body));
    bytes_put_number(&whole, checksum(bytes_span(&body)));
    bytes_clear(&body);
    buffer_append(encoded, whole.first, whole.length);
    bytes_clear(&whole);
}

bool sessions_decode(SessionList *sessions, const Buffer *encoded)
{
    Reader whole = {.rest = {encoded->items, encoded->count}};
    if (reader_number(&whole) != ENCODING_VERSION) {
        return false;
    }
    Span body = reader_record(&whole);
    if (reader_number(&whole) != checksum(body) || whole.failed || whole.rest.length > 0) {
        return false;
    }
    Codec codec = {.reader = {.rest = body}};
    while (codec.reader.rest.length > 0 && !codec.reader.failed) {
        EditorSession *session = session_new();
        LIST_INSERT_HEAD(sessions, session, link);
        code_session(&codec, session);
    }
    for (EditorSession *session = LIST_FIRST(sessions), *next; codec.reader.failed && session;
         session = next) {
        next = LIST_NEXT(session, link);
        LIST_REMOVE(session, link);
        session_free(session);
    }
    return !codec.reader.failed;
}
