%top{
/*
 * The lexical grammar of LPC; see scanner.h.
 *
 * Continued lines are joined before flex sees the text, so no rule has to allow for them. No
 * repeating pattern matches a NUL: flex reads a token again from its start at every NUL in it,
 * which would take quadratic time.
 */
#include <string.h>

#include "compiler/scanner.h"
}

%option reentrant full 8bit never-interactive nodefault warn
%option noyywrap noinput nounput
%option prefix="scanner_flex_"
%option extra-type="Scanner *"

%x COMMENT LINE_COMMENT STRING
%s HEADER_NAME

%{
#define YY_DECL static int scan(yyscan_t yyscanner)

/* Counts the continued lines that end before `place`. */
static void pass_splices(Scanner *scanner, const char *place)
{
    while (scanner->splices_passed < scanner->splices.count) {
        const char *splice = scanner->text + scanner->splices.items[scanner->splices_passed];
        if (splice >= place) {
            break;
        }
        scanner->splices_passed++;
        scanner->line++;
        if (splice > scanner->line_start) {
            scanner->line_start = splice;
        }
    }
}

static void pass_newline(Scanner *scanner, const char *newline)
{
    scanner->line++;
    scanner->line_start = newline + 1;
    scanner->at_line_start = !scanner->in_directive;
    scanner->spaced = true;
}
%}

DIGITS      [0-9]+
EXPONENT    [eE][-+]?{DIGITS}

%%

%{
    Scanner *scanner = yyextra;
    BEGIN(scanner->expects_header_name ? HEADER_NAME : INITIAL);
%}

[ \t\r\f\v]+            scanner->spaced = true;

\n                      {
                            if (scanner->in_directive) {
                                yyless(0);
                                return TOKEN_END;
                            }
                            pass_newline(scanner, yytext);
                        }

"/*"                    {
                            BEGIN(COMMENT);
                            scanner->spaced = true;
                            pass_splices(scanner, yytext);
                            scanner->comment_line = scanner->line;
                        }
<COMMENT>{
    [^*\n\0]+|[*\0]     ;
    \n                  pass_newline(scanner, yytext);
    "*/"                BEGIN(INITIAL);
    <<EOF>>             return LEXEME_OPEN_COMMENT;
}

"//"                    BEGIN(LINE_COMMENT);
<LINE_COMMENT>{
    [^\n\0]+|\0         ;
    \n                  BEGIN(INITIAL); yyless(0);
}

\"                      BEGIN(STRING); scanner->token_start = yytext;
<STRING>{
    [^"\\\n\0]+|\\.?|\0 ;
    \"                  return TOKEN_STRING_LITERAL;
    \n                  yyless(0); return LEXEME_OPEN_STRING;
    <<EOF>>             return LEXEME_OPEN_STRING;
}

'([^'\\\n]|\\.|\\[0-7]{2,3}|\\x[0-9a-fA-F]{1,2})'   return LEXEME_CHARACTER;
'[^'"\\/(), \n\0]*'     return LEXEME_BAD_CHARACTER;

<HEADER_NAME>"<"[^>\n\0]*">"    return LEXEME_HEADER_NAME;

[A-Za-z_][A-Za-z_0-9]*  return TOKEN_NAME;

{DIGITS}                |
0[xX][0-9a-fA-F]+       return TOKEN_INT_LITERAL;

{DIGITS}".."            yyless(yyleng - 2); return TOKEN_INT_LITERAL;

{DIGITS}"."[0-9]*{EXPONENT}?    |
"."{DIGITS}{EXPONENT}?          |
{DIGITS}{EXPONENT}              return TOKEN_FLOAT_LITERAL;

"#"                     return scanner->at_line_start ? LEXEME_DIRECTIVE : LEXEME_HASH;
"##"                    return LEXEME_PASTE;

"("                     return TOKEN_LEFT_PAREN;
")"                     return TOKEN_RIGHT_PAREN;
"["                     return TOKEN_LEFT_BRACKET;
"]"                     return TOKEN_RIGHT_BRACKET;
"{"                     return TOKEN_LEFT_BRACE;
"}"                     return TOKEN_RIGHT_BRACE;
","                     return TOKEN_COMMA;
";"                     return TOKEN_SEMICOLON;
":"                     return TOKEN_COLON;
"?"                     return TOKEN_QUESTION;
"::"                    return TOKEN_SCOPE;
".."                    return TOKEN_RANGE;
"..."                   return TOKEN_ELLIPSIS;
"->"                    return TOKEN_ARROW;
"<-"                    return TOKEN_INSTANCE_OF;
"+"                     return TOKEN_PLUS;
"-"                     return TOKEN_MINUS;
"*"                     return TOKEN_STAR;
"/"                     return TOKEN_SLASH;
"%"                     return TOKEN_PERCENT;
"&"                     return TOKEN_AMPERSAND;
"^"                     return TOKEN_CARET;
"|"                     return TOKEN_BAR;
"~"                     return TOKEN_TILDE;
"!"                     return TOKEN_NOT;
"<<"                    return TOKEN_SHIFT_LEFT;
">>"                    return TOKEN_SHIFT_RIGHT;
"<"                     return TOKEN_LESS;
">"                     return TOKEN_GREATER;
"<="                    return TOKEN_LESS_EQUAL;
">="                    return TOKEN_GREATER_EQUAL;
"=="                    return TOKEN_EQUAL;
"!="                    return TOKEN_NOT_EQUAL;
"&&"                    return TOKEN_AND;
"||"                    return TOKEN_OR;
"++"                    return TOKEN_INCREMENT;
"--"                    return TOKEN_DECREMENT;
"="                     return TOKEN_ASSIGN;
"+="                    return TOKEN_PLUS_ASSIGN;
"-="                    return TOKEN_MINUS_ASSIGN;
"*="                    return TOKEN_STAR_ASSIGN;
"/="                    return TOKEN_SLASH_ASSIGN;
"%="                    return TOKEN_PERCENT_ASSIGN;
"&="                    return TOKEN_AMPERSAND_ASSIGN;
"^="                    return TOKEN_CARET_ASSIGN;
"|="                    return TOKEN_BAR_ASSIGN;
"<<="                   return TOKEN_SHIFT_LEFT_ASSIGN;
">>="                   return TOKEN_SHIFT_RIGHT_ASSIGN;

[\xc2-\xf4][\x80-\xbf]{1,3}     |
.                               return LEXEME_STRAY;

<<EOF>>                         return TOKEN_END;

%%

/* Removes each backslash that ends a line, with that line end. Returns the new length. */
static size_t join_continued_lines(Scanner *scanner, char *text, size_t length)
{
    const char *end = text + length;
    const char *uncopied = text;
    char *joined = text;

    for (char *slash = text; (slash = memchr(slash, '\\', end - slash)) != NULL; slash++) {
        const char *newline = slash + (slash[1] == '\r' ? 2 : 1);
        if (*newline == '\n') {
            memmove(joined, uncopied, slash - uncopied);
            joined += slash - uncopied;
            uncopied = newline + 1;
            *VECTOR_ADD(scanner->splices) = (uint32_t)(joined - text);
        }
    }
    memmove(joined, uncopied, end - uncopied);
    return (joined - text) + (end - uncopied);
}

void scanner_open(Scanner *scanner, char *text, size_t length)
{
    *scanner = (Scanner){.line = 1, .text = text, .line_start = text, .at_line_start = true};
    memset(text + length, 0, SCANNER_PADDING);
    length = join_continued_lines(scanner, text, length);
    memset(text + length, 0, SCANNER_PADDING);
    scanner->end = text + length;
    if (yylex_init_extra(scanner, &scanner->flex) != 0) {
        abort();
    }
    yy_scan_buffer(text, length + SCANNER_PADDING, scanner->flex);
}

Lexeme scanner_next(Scanner *scanner)
{
    int kind = scan(scanner->flex);
    const char *start = yyget_text(scanner->flex);
    const char *end = start + yyget_leng(scanner->flex);

    if (end > scanner->end || kind == TOKEN_END || kind == LEXEME_OPEN_COMMENT) {
        start = end = end > scanner->end ? scanner->end : start;
    }
    if (kind == TOKEN_STRING_LITERAL || kind == LEXEME_OPEN_STRING) {
        start = scanner->token_start;
    }
    pass_splices(scanner, start == end ? end + 1 : end);
    scanner->column = start > scanner->line_start ? (int)(start - scanner->line_start) + 1 : 1;

    Lexeme lexeme = {.text = start, .length = end - start, .kind = kind};
    lexeme.flags = scanner->spaced ? LEXEME_SPACED : 0;
    if (kind == TOKEN_NAME || kind == TOKEN_INT_LITERAL || kind == TOKEN_FLOAT_LITERAL) {
        lexeme.flags |= start == scanner->word_end ? LEXEME_JOINED : 0;
        scanner->word_end = end;
    }
    scanner->spaced = scanner->at_line_start = scanner->expects_header_name = false;
    return lexeme;
}

void scanner_close(Scanner *scanner)
{
    yylex_destroy(scanner->flex);
    VECTOR_FREE(scanner->splices);
}
