/*
 * #include: which file a name means.
 *
 * "name" is tried as it stands and then, like <name>, in each include directory. The host has the
 * last word on every candidate but the standard include.
 */
#include "compiler/preprocessor/state.h"

/* Adds the parts of `path` to the normal path in `normal`, where "" stands for the root. */
static void follow(Buffer *normal, const char *path)
{
    if (*path == '/') {
        normal->count = 0;
    }
    for (size_t length; *path != '\0'; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            while (normal->count > 0 && normal->items[--normal->count] != '/') {
            }
        } else if (length > 1 || (length == 1 && path[0] != '.')) {
            *VECTOR_ADD(*normal) = '/';
            buffer_append(normal, path, length);
        }
    }
}

/* The normal form of `path`, as seen from the file `from`. */
static const char *resolve(Preprocessor *preprocessor, const char *from, const char *path)
{
    Buffer *normal = &preprocessor->text;

    normal->count = 0;
    follow(normal, from);
    follow(normal, "..");
    follow(normal, path);
    const char *result =
        normal->count != 0 ? arena_text(&preprocessor->arena, normal->items, normal->count) : "/";
    input_spend(preprocessor, 0, normal->count);
    return result;
}

static bool enter_file(Preprocessor *preprocessor, const char *path)
{
    const SourceHost *host = &preprocessor->host;
    SourceText text;

    if (!host->read_file(host->context, &preprocessor->arena, path, &text)) {
        return false;
    }
    input_push(preprocessor, path, text);
    return true;
}

static bool enter_candidate(Preprocessor *preprocessor, const char *path)
{
    const SourceHost *host = &preprocessor->host;
    const char *from = preprocessor->input->file;

    if (host->resolve_include == NULL) {
        return enter_file(preprocessor, resolve(preprocessor, from, path));
    }
    IncludeAnswer answer = host->resolve_include(host->context, &preprocessor->arena, from, path);
    if (answer.kind == INCLUDE_TEXT) {
        input_push(preprocessor, resolve(preprocessor, from, path), answer.text);
        return true;
    }
    return answer.kind == INCLUDE_PATH &&
           enter_file(preprocessor, resolve(preprocessor, "/", answer.path));
}

static bool enter(Preprocessor *preprocessor, const char *name, bool quoted)
{
    Buffer *text = &preprocessor->text;

    if (quoted && enter_candidate(preprocessor, name)) {
        return true;
    }
    for (size_t i = 0; i < preprocessor->settings.include_dir_count; i++) {
        text->count = 0;
        buffer_printf(text, "%s/%s", preprocessor->settings.include_dirs[i], name);
        if (enter_candidate(preprocessor,
                            arena_text(&preprocessor->arena, text->items, text->count))) {
            return true;
        }
    }
    return false;
}

void include_standard(Preprocessor *preprocessor)
{
    const char *path = resolve(preprocessor, "/", preprocessor->settings.standard_include);
    if (!enter_file(preprocessor, path)) {
        source_fatal(preprocessor, "cannot read %s, the include_file of the configuration", path);
    }
}

/* Joins the lexemes of a <name> that a macro has made. Its kind is TOKEN_END if it has no '>'. */
static Lexeme read_angled_name(Preprocessor *preprocessor, Lexeme lexeme)
{
    size_t start = preprocessor->scratch.count;
    Buffer *text = &preprocessor->text;

    for (; lexeme.kind != TOKEN_END; lexeme = input_read(preprocessor)) {
        *VECTOR_ADD(preprocessor->scratch) = lexeme;
        input_spend(preprocessor, 1, 0);
        if (lexeme.kind == TOKEN_GREATER) {
            lexeme.kind = LEXEME_HEADER_NAME;
            break;
        }
    }
    text->count = 0;
    for (size_t i = start; i < preprocessor->scratch.count; i++) {
        const Lexeme *part = &preprocessor->scratch.items[i];
        buffer_append(text, " ", i > start && (part->flags & LEXEME_SPACED));
        buffer_append(text, part->text, part->length);
    }
    preprocessor->scratch.count = start;
    lexeme.text = arena_text(&preprocessor->arena, text->items, text->count);
    lexeme.length = text->count;
    return lexeme;
}

void include_directive(Preprocessor *preprocessor)
{
    preprocessor->input->scanner.expects_header_name = true;
    Lexeme operand = expand_read(preprocessor);
    int column = preprocessor->column;

    if (operand.kind == TOKEN_LESS) {
        operand = read_angled_name(preprocessor, operand);
    }
    if (operand.kind != TOKEN_STRING_LITERAL && operand.kind != LEXEME_HEADER_NAME) {
        source_fatal(preprocessor, "expected \"file\" or <file> after #include, found %s",
                     source_describe(preprocessor, &operand));
        return;
    }
    const char *name = arena_text(&preprocessor->arena, operand.text + 1, operand.length - 2);
    directive_expect_end(preprocessor, "#include");
    directive_end(preprocessor);
    preprocessor->column = column;

    /* Without the file, most of what follows would be reported as undeclared. */
    if (preprocessor->include_depth > MAX_INCLUDE_DEPTH) {
        source_fatal(preprocessor, "includes are nested more than %d deep", MAX_INCLUDE_DEPTH);
    } else if (operand.length - 2 > MAX_INCLUDE_NAME) {
        source_fatal(preprocessor, "the name in #include is longer than %d bytes",
                     MAX_INCLUDE_NAME);
    } else if (++preprocessor->include_count > MAX_INCLUDES) {
        source_fatal(preprocessor, "more than %d includes", MAX_INCLUDES);
    } else if (!preprocessor->aborted &&
               (strlen(name) != operand.length - 2 ||
                !enter(preprocessor, name, operand.kind == TOKEN_STRING_LITERAL))) {
        source_fatal(preprocessor, "cannot include %s: no such file, or access is denied",
                     source_describe(preprocessor, &operand));
    }
}
