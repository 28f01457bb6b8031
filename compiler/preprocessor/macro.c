/* Macro definitions: #define, #undef, and the macros that exist before the first line. */
#include "compiler/preprocessor/state.h"

static bool may_change(Preprocessor *preprocessor, const Identifier *name)
{
    if (name->macro != NULL && name->macro->kind > MACRO_FUNCTION) {
        source_error(preprocessor, "%s is built in and cannot be changed", name->text);
        return false;
    }
    return true;
}

/* Reads the parameters onto the scratch vector, and numbers their identifiers. */
static bool read_parameters(Preprocessor *preprocessor, const Identifier *name)
{
    Lexeme lexeme = input_read(preprocessor);
    if (lexeme.kind == TOKEN_RIGHT_PAREN) {
        return true;
    }
    for (int count = 1; count <= MAX_MACRO_PARAMETERS; count++) {
        if (lexeme.kind != TOKEN_NAME) {
            source_error(preprocessor, "expected a parameter of macro %s, found %s", name->text,
                         source_describe(preprocessor, &lexeme));
            return false;
        }
        lexeme.identifier->parameter = count;
        *VECTOR_ADD(preprocessor->scratch) = lexeme;

        lexeme = input_read(preprocessor);
        if (lexeme.kind == TOKEN_RIGHT_PAREN) {
            return true;
        }
        if (lexeme.kind != TOKEN_COMMA) {
            source_error(preprocessor,
                         "expected ',' or ')' after a parameter of macro %s, found %s", name->text,
                         source_describe(preprocessor, &lexeme));
            return false;
        }
        lexeme = input_read(preprocessor);
    }
    source_error(preprocessor, "macro %s has more than %d parameters", name->text,
                 MAX_MACRO_PARAMETERS);
    return false;
}

/* Reads the body, which starts with `lexeme`, onto the scratch vector. */
static bool read_body(Preprocessor *preprocessor, const Identifier *name, Lexeme lexeme)
{
    size_t start = preprocessor->scratch.count;
    unsigned flags = 0;

    lexeme.flags = 0;
    for (; lexeme.kind != TOKEN_END; lexeme = input_read(preprocessor)) {
        if (lexeme.kind == TOKEN_NAME && lexeme.identifier->parameter != 0) {
            lexeme.kind = LEXEME_PARAMETER;
            lexeme.parameter = lexeme.identifier->parameter - 1;
        } else if (flags & LEXEME_QUOTED) {
            break;
        }
        if (lexeme.kind == LEXEME_HASH) {
            flags |= LEXEME_QUOTED;
        } else if (lexeme.kind == LEXEME_PASTE) {
            flags = LEXEME_PASTED;
            if (preprocessor->scratch.count == start) {
                break;
            }
        } else {
            lexeme.flags = flags != 0 ? flags : lexeme.flags;
            /* DGD forgets a space before a parameter, which shows in the strings that # makes. */
            lexeme.flags &= lexeme.kind == LEXEME_PARAMETER ? ~LEXEME_SPACED : ~0;
            flags = 0;
            *VECTOR_ADD(preprocessor->scratch) = lexeme;
            input_spend(preprocessor, 1, 0);
        }
    }
    if (flags & LEXEME_QUOTED) {
        source_error(preprocessor, "'#' in macro %s must be followed by a parameter", name->text);
    } else if (flags != 0) {
        source_error(preprocessor, "'##' cannot start or end macro %s", name->text);
    }
    return flags == 0;
}

static bool same_lexeme(const Lexeme *left, const Lexeme *right)
{
    if (left->kind != right->kind || left->flags != right->flags) {
        return false;
    }
    if (left->kind == LEXEME_PARAMETER) {
        return left->parameter == right->parameter;
    }
    return left->length == right->length && memcmp(left->text, right->text, left->length) == 0;
}

static bool same_macro(const Macro *left, const Macro *right)
{
    bool same = left->kind == right->kind && left->parameter_count == right->parameter_count &&
                left->length == right->length;
    for (size_t i = 0; same && i < left->length; i++) {
        same = same_lexeme(&left->body[i], &right->body[i]);
    }
    return same;
}

static void install(Preprocessor *preprocessor, Identifier *name, MacroKind kind,
                    size_t parameter_count, size_t body_start)
{
    size_t length = preprocessor->scratch.count - body_start;
    Macro *macro = arena_alloc(&preprocessor->arena, sizeof *macro + length * sizeof(Lexeme));

    macro->kind = kind;
    macro->parameter_count = parameter_count;
    macro->length = length;
    macro->position = input_position(preprocessor);
    for (size_t i = 0; i < length; i++) {
        macro->body[i] = preprocessor->scratch.items[body_start + i];
        macro->pastes |= (macro->body[i].flags & LEXEME_PASTED) != 0;
    }

    const Macro *old = name->macro;
    name->macro = macro;
    if (old != NULL && !same_macro(old, macro)) {
        source_error(preprocessor, "macro %s is already defined differently at %s:%d", name->text,
                     old->position.file, old->position.line);
    }
}

void macro_define(Preprocessor *preprocessor)
{
    Identifier *name = directive_name(preprocessor, "#define");
    if (name == NULL || !may_change(preprocessor, name)) {
        return;
    }
    size_t start = preprocessor->scratch.count;
    Lexeme next = input_read(preprocessor);
    bool is_function = next.kind == TOKEN_LEFT_PAREN && !(next.flags & LEXEME_SPACED);
    bool well_formed = !is_function || read_parameters(preprocessor, name);
    size_t body_start = preprocessor->scratch.count;

    if (well_formed &&
        read_body(preprocessor, name, is_function ? input_read(preprocessor) : next)) {
        install(preprocessor, name, is_function ? MACRO_FUNCTION : MACRO_OBJECT, body_start - start,
                body_start);
    }
    for (size_t i = start; i < body_start; i++) {
        preprocessor->scratch.items[i].identifier->parameter = 0;
    }
    preprocessor->scratch.count = start;
}

void macro_undefine(Preprocessor *preprocessor)
{
    Identifier *name = directive_name(preprocessor, "#undef");
    if (name != NULL && may_change(preprocessor, name)) {
        name->macro = NULL;
        directive_expect_end(preprocessor, "#undef");
    }
}

void macros_init(Preprocessor *preprocessor)
{
    static const char *const NAMES[] = {[MACRO_FILE] = "__FILE__",
                                        [MACRO_LINE] = "__LINE__",
                                        [MACRO_DATE] = "__DATE__",
                                        [MACRO_TIME] = "__TIME__"};

    for (MacroKind kind = MACRO_FILE; kind <= MACRO_TIME; kind++) {
        Macro *macro = arena_alloc(&preprocessor->arena, sizeof *macro);
        macro->kind = kind;
        identifier_intern(preprocessor, NAMES[kind], strlen(NAMES[kind]))->macro = macro;
    }

    Buffer *text = &preprocessor->text;
    text->count = 0;
    buffer_printf(text, "#define __DGD__ 1\n");
    for (size_t i = 0; i < preprocessor->settings.macro_count; i++) {
        const PredefinedMacro *macro = &preprocessor->settings.macros[i];
        buffer_printf(text, "#define %s %s\n", macro->name, macro->body);
    }
    input_push(preprocessor, "(predefined)", (SourceText){text->items, text->count});
    while (input_read(preprocessor).kind == LEXEME_DIRECTIVE) {
        directive_run(preprocessor);
    }
    input_pop(preprocessor);
}
