/*
 * Directives, and the stack of open conditionals.
 *
 * While a directive is read the scanner ends at the end of its line. Excluded text is passed over
 * here, so the rest of the preprocessor never sees it.
 */
#include "compiler/literal.h"
#include "compiler/preprocessor/state.h"

Identifier *directive_name(Preprocessor *preprocessor, const char *directive)
{
    Lexeme lexeme = input_read(preprocessor);
    if (lexeme.kind != TOKEN_NAME) {
        source_error(preprocessor, "expected a name after %s, found %s", directive,
                     source_describe(preprocessor, &lexeme));
        return NULL;
    }
    return lexeme.identifier;
}

void directive_expect_end(Preprocessor *preprocessor, const char *directive)
{
    Lexeme lexeme = input_read(preprocessor);
    if (lexeme.kind != TOKEN_END) {
        source_error(preprocessor, "unexpected %s at the end of %s",
                     source_describe(preprocessor, &lexeme), directive);
    }
}

void directive_end(Preprocessor *preprocessor)
{
    Scanner *scanner = &preprocessor->input->scanner;

    while (scanner->in_directive) {
        scanner->in_directive = input_read(preprocessor).kind != TOKEN_END;
    }
}

static void open_conditional(Preprocessor *preprocessor, int line, bool holds)
{
    if (preprocessor->conditionals.count == MAX_CONDITIONAL_DEPTH) {
        source_fatal(preprocessor, "#if is nested more than %d deep", MAX_CONDITIONAL_DEPTH);
    }
    bool outer = preprocessor->skipping;
    *VECTOR_ADD(preprocessor->conditionals) =
        (Conditional){.line = line, .outer_skipping = outer, .taken = outer || holds};
    preprocessor->skipping = outer || !holds;
}

/* The conditional that `directive` continues, or NULL after an error. */
static Conditional *open_branch(Preprocessor *preprocessor, const char *directive)
{
    if (preprocessor->conditionals.count == preprocessor->input->outer_conditionals) {
        source_error(preprocessor, "%s without an #if in this file", directive);
        return NULL;
    }
    return &VECTOR_LAST(preprocessor->conditionals);
}

static Conditional *next_branch(Preprocessor *preprocessor, const char *directive)
{
    Conditional *conditional = open_branch(preprocessor, directive);
    if (conditional != NULL && conditional->in_else) {
        source_error(preprocessor, "%s after the #else of the #if on line %d", directive,
                     conditional->line);
    }
    return conditional;
}

static void run_if(Preprocessor *preprocessor)
{
    int line = preprocessor->input->scanner.line;
    open_conditional(preprocessor, line,
                     !preprocessor->skipping && condition_evaluate(preprocessor));
}

static void test_definition(Preprocessor *preprocessor, const char *directive, bool wanted)
{
    int line = preprocessor->input->scanner.line;
    const Identifier *name =
        preprocessor->skipping ? NULL : directive_name(preprocessor, directive);

    if (name != NULL) {
        directive_expect_end(preprocessor, directive);
    }
    open_conditional(preprocessor, line, name != NULL && (name->macro != NULL) == wanted);
}

static void run_ifdef(Preprocessor *preprocessor)
{
    test_definition(preprocessor, "#ifdef", true);
}

static void run_ifndef(Preprocessor *preprocessor)
{
    test_definition(preprocessor, "#ifndef", false);
}

static void run_elif(Preprocessor *preprocessor)
{
    Conditional *conditional = next_branch(preprocessor, "#elif");
    if (conditional != NULL) {
        preprocessor->skipping = conditional->taken || !condition_evaluate(preprocessor);
        conditional->taken |= !preprocessor->skipping;
    }
}

static void run_else(Preprocessor *preprocessor)
{
    Conditional *conditional = next_branch(preprocessor, "#else");
    if (conditional != NULL) {
        preprocessor->skipping = conditional->taken;
        conditional->taken = conditional->in_else = true;
        directive_expect_end(preprocessor, "#else");
    }
}

static void run_endif(Preprocessor *preprocessor)
{
    const Conditional *conditional = open_branch(preprocessor, "#endif");
    if (conditional != NULL) {
        preprocessor->skipping = conditional->outer_skipping;
        preprocessor->conditionals.count--;
        directive_expect_end(preprocessor, "#endif");
    }
}

static void run_line(Preprocessor *preprocessor)
{
    /* A recording also holds the lines that follow the highest #line. */
    int64_t highest = preprocessor->replaying ? 2 * MAX_LINE_NUMBER : MAX_LINE_NUMBER;
    int64_t line = 0;
    Input *input = preprocessor->input;
    const char *file = input->file;
    Lexeme lexeme = expand_read(preprocessor);

    if (lexeme.kind != TOKEN_INT_LITERAL || literal_integer(&lexeme, &line) != NULL || line < 0 ||
        line > highest) {
        source_error(preprocessor, "expected a number up to %d after #line, found %s",
                     MAX_LINE_NUMBER, source_describe(preprocessor, &lexeme));
        return;
    }
    lexeme = expand_read(preprocessor);
    if (lexeme.kind == TOKEN_STRING_LITERAL) {
        uint32_t length;
        const char *name = literal_string(&preprocessor->arena, &lexeme, &length);
        file = identifier_intern(preprocessor, name, strlen(name))->text;
    } else {
        input_unread(preprocessor, lexeme);
    }
    directive_expect_end(preprocessor, "#line");
    directive_end(preprocessor);
    input->file = file;
    input->scanner.line = (int)line - 1;
}

static void run_error(Preprocessor *preprocessor)
{
    int column = preprocessor->column;
    Buffer *text = &preprocessor->text;

    text->count = 0;
    for (Lexeme lexeme; (lexeme = input_read(preprocessor)).kind != TOKEN_END;) {
        buffer_append(text, " ", (lexeme.flags & LEXEME_SPACED) != 0);
        buffer_append(text, lexeme.text, lexeme.length);
    }
    preprocessor->column = column;
    source_error(preprocessor, "#error%s", buffer_text(text));
}

static void run_pragma(Preprocessor *preprocessor)
{
    Lexeme lexeme = input_read(preprocessor);
    if (lexeme_is(&lexeme, "unconstrained_float")) {
        preprocessor->pragmas |= PRAGMA_UNCONSTRAINED_FLOAT;
        directive_expect_end(preprocessor, "#pragma unconstrained_float");
    }
}

static const struct {
    const char *name;
    void (*run)(Preprocessor *preprocessor);
    bool when_skipping;
    bool when_replaying;
} DIRECTIVES[] = {
    {"define", macro_define, false, false},
    {"include", include_directive, false, false},
    {"if", run_if, true, false},
    {"ifdef", run_ifdef, true, false},
    {"ifndef", run_ifndef, true, false},
    {"elif", run_elif, true, false},
    {"else", run_else, true, false},
    {"endif", run_endif, true, false},
    {"undef", macro_undefine, false, false},
    {"line", run_line, false, true},
    {"error", run_error, false, false},
    {"pragma", run_pragma, false, true},
};

static void run_one(Preprocessor *preprocessor)
{
    preprocessor->input->scanner.in_directive = true;
    Lexeme name = input_read(preprocessor);
    size_t index = 0;

    while (index < COUNT_OF(DIRECTIVES) && !lexeme_is(&name, DIRECTIVES[index].name)) {
        index++;
    }
    if (index == COUNT_OF(DIRECTIVES) ||
        (preprocessor->replaying && !DIRECTIVES[index].when_replaying)) {
        if (name.kind != TOKEN_END) {
            source_error(preprocessor, "unknown directive %s",
                         source_describe(preprocessor, &name));
        }
    } else if (!preprocessor->skipping || DIRECTIVES[index].when_skipping) {
        DIRECTIVES[index].run(preprocessor);
    }
    directive_end(preprocessor);
}

void directive_run(Preprocessor *preprocessor)
{
    run_one(preprocessor);
    while (preprocessor->skipping) {
        int kind = input_read(preprocessor).kind;
        if (kind == TOKEN_END) {
            return;
        }
        if (kind == LEXEME_DIRECTIVE) {
            run_one(preprocessor);
        }
    }
}

void directive_end_file(Preprocessor *preprocessor)
{
    if (preprocessor->conditionals.count > preprocessor->input->outer_conditionals) {
        source_fatal(preprocessor, "the #if on line %d has no #endif in this file",
                     VECTOR_LAST(preprocessor->conditionals).line);
    }
}
