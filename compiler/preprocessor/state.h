/*
 * What the parts of the preprocessor share.
 *
 *     input.c       the stack of files, and the lexemes that wait above it
 *     expand.c      replaces macros as the lexemes are read
 *     directive.c   carries out the lines that start with #, with macro.c, include.c and
 * condition.c tokens.c      gives lexemes their values, and is the public interface recording.c
 * writes the tokens down again
 *
 * A host callback may leave by longjmp, so all memory hangs from the Preprocessor and none from a
 * local variable. After a fatal error every read gives TOKEN_END, which unwinds every loop.
 */
#ifndef COMPILER_PREPROCESSOR_STATE_H
#define COMPILER_PREPROCESSOR_STATE_H

#include "compiler/preprocessor.h"
#include "compiler/scanner.h"

/* The limits of one compilation; docs/limits.md lists them. */
enum {
    MAX_INCLUDE_DEPTH = 64,
    MAX_INCLUDES = 10000,
    MAX_INCLUDE_NAME = 1023,
    MAX_CONDITIONAL_DEPTH = 1000,
    MAX_NESTING = 200, /* of macro calls in arguments, and of operands in an #if */
    MAX_MACRO_PARAMETERS = 255,
    MAX_EXPANDED_LEXEMES = 2000000,
    MAX_TEXT_MIB = 32, /* all files read, and all that macros expand to */
    MAX_LINE_NUMBER = 1000000000,
    MAX_ERRORS = 50,
};

typedef enum {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    /* The rest have no body, and can be neither defined nor undefined. */
    MACRO_FILE,
    MACRO_LINE,
    MACRO_DATE,
    MACRO_TIME,
} MacroKind;

typedef struct {
    MacroKind kind;
    bool pastes;
    uint32_t parameter_count;
    uint32_t length;
    SourcePosition position;
    Lexeme body[]; /* without # and ##, which have become flags */
} Macro;

/* Each distinct name or file name exists once. */
typedef struct Identifier {
    struct Identifier *next; /* in its bucket */
    const Macro *macro;
    uint32_t hash;
    uint32_t length;
    uint8_t kind;      /* TOKEN_NAME or a keyword */
    uint8_t parameter; /* while a macro is being defined: its index as a parameter, plus 1 */
    bool expanding;
    char text[];
} Identifier;

typedef struct Input {
    struct Input *includer;
    Scanner scanner;
    const char *file;          /* as #line has set it */
    size_t outer_conditionals; /* how many were open when this file began */
} Input;

typedef struct {
    int line;
    bool outer_skipping;
    bool taken; /* no later branch may be compiled */
    bool in_else;
} Conditional;

/* Part of the scratch vector, which may move. */
typedef struct {
    size_t start;
    size_t end;
} Span;

typedef struct {
    Span written;
    Span expanded;
    bool is_expanded;
} Argument;

typedef struct {
    bool wanted;
    bool omits_pragmas;
    Buffer text;
    const char *file; /* of the last token, as is `line` */
    int line;
    unsigned pragmas;
} Recording;

struct Preprocessor {
    SourceHost host;
    SourceSettings settings;
    Arena arena;
    bool replaying;
    unsigned pragmas;

    Identifier **buckets;
    size_t bucket_count; /* a power of two */
    size_t identifier_count;

    Input *input;
    int include_depth;
    int include_count;
    int column; /* of the lexeme or the macro name that is being worked on */

    VECTOR(Conditional) conditionals;
    bool skipping;

    VECTOR(Lexeme) pending;     /* read before the input, last one first */
    VECTOR(Lexeme) scratch;     /* a stack: a function leaves it as long as it found it */
    VECTOR(Argument) arguments; /* likewise */
    int nesting;
    size_t lexemes_spent;
    size_t bytes_spent;

    Buffer text;    /* holds nothing across a read, a callback or a report */
    Buffer message; /* of the last error */
    int error_count;
    bool aborted;

    Recording recording;
};

static inline bool lexeme_is(const Lexeme *lexeme, const char *name)
{
    return lexeme->kind == TOKEN_NAME && lexeme->length == strlen(name) &&
           memcmp(lexeme->text, name, lexeme->length) == 0;
}

/* identifier.c */

void identifiers_init(Preprocessor *preprocessor);
Identifier *identifier_intern(Preprocessor *preprocessor, const char *text, size_t length);

/* report.c */

/* Hands an error to the host. A fatal one ends the input. */
void source_report(Preprocessor *preprocessor, SourcePosition position, bool fatal,
                   const char *format, ...) PRINTF_LIKE(4, 5) COLD;

#define source_error(preprocessor, ...) \
    source_report(preprocessor, input_position(preprocessor), false, __VA_ARGS__)
#define source_fatal(preprocessor, ...) \
    source_report(preprocessor, input_position(preprocessor), true, __VA_ARGS__)

/* Reports a lexeme that is no token. */
void source_malformed(Preprocessor *preprocessor, const Lexeme *lexeme) COLD;

/* A lexeme as a message shows it: short, printable and in quotes. */
const char *source_describe(Preprocessor *preprocessor, const Lexeme *lexeme);

/* input.c */

/* Counts work against the limits. False once the input has been ended. */
bool input_spend(Preprocessor *preprocessor, size_t lexemes, size_t bytes);

/* Goes on in a copy of `text`, until input_pop. */
void input_push(Preprocessor *preprocessor, const char *file, SourceText text);
void input_pop(Preprocessor *preprocessor);

/* The next lexeme, unexpanded; TOKEN_END at the end of a directive, an argument or a file. */
Lexeme input_read(Preprocessor *preprocessor);

static inline void input_unread(Preprocessor *preprocessor, Lexeme lexeme)
{
    *VECTOR_ADD(preprocessor->pending) = lexeme;
}

static inline SourcePosition input_position(const Preprocessor *preprocessor)
{
    const Input *input = preprocessor->input;
    return (SourcePosition){input->file, input->scanner.line, preprocessor->column};
}

/* expand.c */

/* Like input_read, with macros replaced. */
Lexeme expand_read(Preprocessor *preprocessor);

/* macro.c */

/* Defines the built-in macros and those of the settings. */
void macros_init(Preprocessor *preprocessor);

/* These two read the rest of their directive. */
void macro_define(Preprocessor *preprocessor);
void macro_undefine(Preprocessor *preprocessor);

/* include.c */

void include_standard(Preprocessor *preprocessor);

/* Reads the rest of an #include, ends the directive and enters the file. */
void include_directive(Preprocessor *preprocessor);

/* condition.c */

/* Reads the expression of an #if or #elif. One with an error is false. */
bool condition_evaluate(Preprocessor *preprocessor);

/* directive.c */

/* Carries out the directive whose # has been read, and passes over any text that it excludes. */
void directive_run(Preprocessor *preprocessor);

/* Reads the name that `directive` needs, or reports that there is none. */
Identifier *directive_name(Preprocessor *preprocessor, const char *directive);

/* Reports anything but the end of the line. */
void directive_expect_end(Preprocessor *preprocessor, const char *directive);

/* Passes over the rest of the line, if a directive is being read. */
void directive_end(Preprocessor *preprocessor);

/* Reports a conditional that the current file has left open. */
void directive_end_file(Preprocessor *preprocessor);

/* recording.c */

void recording_add(Preprocessor *preprocessor, const Token *token, const Lexeme *lexeme);

#endif
