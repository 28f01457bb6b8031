/*
 * The command "I", which indents LPC code.
 *
 * It does not parse. It keeps a stack of what is open (brackets, and statements that control
 * another) with the indentation that holds inside each, and places a line by its first token.
 * Any closing bracket closes the innermost open one, so unfinished code gets a fair result too.
 */
#include "kernel/kfun/editor/command.h"

#include <ctype.h>

typedef enum Token {
    TOKEN_NONE, /* the line has ended, or the rest of it is a comment */
    TOKEN_OTHER,
    TOKEN_COMMENT,
    TOKEN_SEMICOLON,
    TOKEN_OPEN_BLOCK,
    TOKEN_CLOSE_BLOCK,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_LOOP,
    TOKEN_DO,
    TOKEN_LABEL,
} Token;

typedef enum Construct {
    IN_BLOCK,
    IN_BRACKETS,
    IN_IF_HEAD, /* the parentheses after the keyword */
    IN_LOOP_HEAD,
    IN_IF_BODY,
    IN_ELSE_BODY,
    IN_LOOP_BODY,
    AFTER_IF, /* a whole "if" statement, which an "else" may continue */
} Construct;

typedef struct Level {
    Construct construct;
    int64_t indent;
} Level;

typedef struct Indenter {
    Command *command;
    Buffer *levels; /* the outermost is a block that never closes */
    int64_t width;
    const char *next;
    Token previous;
    char quote; /* of a string that goes on in the next line */
    bool unterminated;
    bool in_comment;
    bool in_directive;
    int64_t moved; /* how far the latest line of code was; the rest of its comment follows it */
} Indenter;

static Level *innermost(const Indenter *indenter)
{
    return (Level *)(indenter->levels->items + indenter->levels->count) - 1;
}

static void push(Indenter *indenter, Construct construct, int64_t indent)
{
    buffer_append(indenter->levels, &(Level){construct, indent}, sizeof(Level));
}

static void pop(Indenter *indenter)
{
    if (indenter->levels->count > sizeof(Level)) {
        indenter->levels->count -= sizeof(Level);
    }
}

static bool is_body(Construct construct)
{
    return construct == IN_IF_BODY || construct == IN_ELSE_BODY || construct == IN_LOOP_BODY;
}

static bool is_bracketed(Construct construct)
{
    return construct == IN_BRACKETS || construct == IN_IF_HEAD || construct == IN_LOOP_HEAD;
}

static void skip_comment(Indenter *indenter)
{
    const char *end = strstr(indenter->next, "*/");
    indenter->in_comment = !end;
    indenter->next = end ? end + 2 : "";
}

static void skip_string(Indenter *indenter)
{
    for (const char *next = indenter->next; *next != '\0'; next++) {
        if (*next == indenter->quote) {
            indenter->quote = '\0';
            indenter->next = next + 1;
            return;
        }
        if (*next == '\\' && *++next == '\0') {
            indenter->next = next;
            return;
        }
    }
    indenter->unterminated = true;
    indenter->next = "";
}

static Token read_word(Indenter *indenter)
{
    static const struct {
        const char *word;
        Token token;
    } keywords[] = {
        {"if", TOKEN_IF},      {"else", TOKEN_ELSE},     {"for", TOKEN_LOOP},
        {"while", TOKEN_LOOP}, {"rlimits", TOKEN_LOOP},  {"do", TOKEN_DO},
        {"case", TOKEN_LABEL}, {"default", TOKEN_LABEL},
    };
    const char *word = indenter->next;
    while (isalnum((unsigned char)*indenter->next) || *indenter->next == '_') {
        indenter->next++;
    }
    size_t length = (size_t)(indenter->next - word);
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (strncmp(keywords[i].word, word, length) == 0 && keywords[i].word[length] == '\0') {
            return keywords[i].token;
        }
    }
    return TOKEN_OTHER;
}

static bool accept(Indenter *indenter, char byte)
{
    bool found = *indenter->next == byte;
    indenter->next += found;
    return found;
}

static Token read_slash(Indenter *indenter)
{
    if (accept(indenter, '*')) {
        skip_comment(indenter);
        return TOKEN_COMMENT;
    }
    if (accept(indenter, '/')) {
        indenter->next = "";
        return TOKEN_COMMENT;
    }
    return TOKEN_OTHER;
}

static bool after_keyword(const Indenter *indenter)
{
    return indenter->previous == TOKEN_IF || indenter->previous == TOKEN_LOOP;
}

/* The brackets of an array, "({" and "})", are one token each. */
static Token read_token(Indenter *indenter)
{
    indenter->next += strspn(indenter->next, " \t\r");
    char byte = *indenter->next;
    if (byte == '\0') {
        return TOKEN_NONE;
    }
    if (isalpha((unsigned char)byte) || byte == '_') {
        return read_word(indenter);
    }
    indenter->next++;
    switch (byte) {
    case '/':
        return read_slash(indenter);
    case '"':
    case '\'':
        indenter->quote = byte;
        skip_string(indenter);
        return TOKEN_OTHER;
    case ';':
        return TOKEN_SEMICOLON;
    case '{':
        return TOKEN_OPEN_BLOCK;
    case '}':
        return accept(indenter, ')') ? TOKEN_CLOSE_BRACKET : TOKEN_CLOSE_BLOCK;
    case '(':
        if (!after_keyword(indenter)) {
            accept(indenter, '{');
        }
        return TOKEN_OPEN_BRACKET;
    case '[':
        indenter->previous = TOKEN_OTHER;
        return TOKEN_OPEN_BRACKET;
    case ')':
    case ']':
        return TOKEN_CLOSE_BRACKET;
    default:
        return TOKEN_OTHER;
    }
}

/* A statement ends those that it is the body of, up to an "if" that may yet get an "else". */
static void end_statement(Indenter *indenter)
{
    while (is_body(innermost(indenter)->construct)) {
        Level *level = innermost(indenter);
        if (level->construct == IN_IF_BODY) {
            *level = (Level){AFTER_IF, level->indent - indenter->width};
            return;
        }
        pop(indenter);
    }
}

/* Ends whatever this token shows to be over. */
static void settle(Indenter *indenter, Token token)
{
    while (token != TOKEN_ELSE && innermost(indenter)->construct == AFTER_IF) {
        pop(indenter);
        end_statement(indenter);
    }
    while ((token == TOKEN_CLOSE_BLOCK || token == TOKEN_CLOSE_BRACKET) &&
           is_body(innermost(indenter)->construct)) {
        pop(indenter);
    }
    if (token == TOKEN_IF && innermost(indenter)->construct == IN_ELSE_BODY) {
        pop(indenter);
    }
}

/* Where a line that starts with this token goes. Inside brackets most go half a step further. */
static int64_t place(const Indenter *indenter, Token token)
{
    const Level *level = innermost(indenter);
    int64_t indent = level->indent;
    if (token == TOKEN_CLOSE_BLOCK || (token == TOKEN_LABEL && level->construct == IN_BLOCK) ||
        (token == TOKEN_OPEN_BLOCK && is_body(level->construct))) {
        indent -= indenter->width;
    }
    bool stays = token == TOKEN_CLOSE_BRACKET || token == TOKEN_COMMENT ||
                 (token == TOKEN_OPEN_BRACKET && indenter->previous != TOKEN_OPEN_BRACKET);
    if (indent > 0 && is_bracketed(level->construct) && !stays) {
        indent += indenter->width / 2;
    }
    return indent > 0 ? indent : 0;
}

static void close_level(Indenter *indenter, Token token)
{
    Level closed = *innermost(indenter);
    pop(indenter);
    if (closed.construct == IN_IF_HEAD || closed.construct == IN_LOOP_HEAD) {
        push(indenter, closed.construct == IN_IF_HEAD ? IN_IF_BODY : IN_LOOP_BODY,
             closed.indent + indenter->width);
    } else if (token == TOKEN_CLOSE_BLOCK) {
        end_statement(indenter);
    }
}

static void take(Indenter *indenter, Token token)
{
    Level level = *innermost(indenter);
    switch (token) {
    case TOKEN_SEMICOLON:
        end_statement(indenter);
        break;
    case TOKEN_OPEN_BLOCK:
        push(indenter, IN_BLOCK, level.indent + (is_body(level.construct) ? 0 : indenter->width));
        break;
    case TOKEN_OPEN_BRACKET:
        push(indenter,
             !after_keyword(indenter)         ? IN_BRACKETS
             : indenter->previous == TOKEN_IF ? IN_IF_HEAD
                                              : IN_LOOP_HEAD,
             level.indent);
        break;
    case TOKEN_CLOSE_BLOCK:
    case TOKEN_CLOSE_BRACKET:
        close_level(indenter, token);
        break;
    case TOKEN_ELSE:
        if (level.construct == AFTER_IF) {
            pop(indenter);
        }
        push(indenter, IN_ELSE_BODY, level.indent + indenter->width);
        break;
    case TOKEN_DO:
        push(indenter, IN_LOOP_BODY, level.indent + indenter->width);
        break;
    default:
        break;
    }
    indenter->previous = token;
}

/* Reads the rest of a line, and returns the place for its first token. */
static int64_t read_tokens(Indenter *indenter)
{
    int64_t indent = -1;
    for (Token token; (token = read_token(indenter)) != TOKEN_NONE;) {
        if (token != TOKEN_COMMENT) {
            settle(indenter, token);
        }
        if (indent < 0) {
            indent = place(indenter, token);
        }
        if (token != TOKEN_COMMENT) {
            take(indenter, token);
        }
    }
    return indent;
}

static void indent_line(Indenter *indenter, int64_t number)
{
    Command *command = indenter->command;
    Line line = text_line(command, number);
    command_work(command, 10 * line.length);
    int64_t indent = text_indent_of(line, &indenter->next);
    if (indenter->in_directive || line.text[0] == '#') {
        indenter->in_directive = line.length > 0 && line.text[line.length - 1] == '\\';
    } else if (indenter->quote) {
        skip_string(indenter);
        read_tokens(indenter);
    } else if (indenter->in_comment) {
        skip_comment(indenter);
        read_tokens(indenter);
        text_set_indent(command, number, indent + indenter->moved);
    } else {
        int64_t wanted = read_tokens(indenter);
        indenter->moved = wanted - indent;
        text_set_indent(command, number, wanted);
    }
}

void indent_run(Command *command)
{
    EditorSession *session = command->session;
    Indenter indenter = {
        .command = command,
        .levels = &command->scratch,
        .width = session->options[OPTION_SHIFT_WIDTH],
    };
    command->scratch.count = 0;
    push(&indenter, IN_BLOCK, 0);
    text_begin_change(command, command->first);
    session->now.landing = command->first;
    for (int64_t number = command->first; number <= command->last; number++) {
        indent_line(&indenter, number);
        if (indenter.unterminated) {
            command_fail(command, "Unterminated string");
        }
    }
    session->current = command->last;
    session->modified = true;
}
