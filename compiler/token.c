/* How each kind of token is spelt in messages. */
#include "compiler/token.h"

static const char *const KIND_TEXTS[TOKEN_KIND_COUNT] = {[TOKEN_END] = "end of file",
                                                         [TOKEN_NAME] = "name",
                                                         [TOKEN_INT_LITERAL] = "integer",
                                                         [TOKEN_FLOAT_LITERAL] = "float literal",
                                                         [TOKEN_STRING_LITERAL] = "string literal",
#define X(name, spelling) [TOKEN_##name] = spelling,
                                                         TOKEN_KEYWORDS(X) TOKEN_PUNCTUATORS(X)
#undef X
};

const char *token_kind_text(TokenKind kind)
{
    return KIND_TEXTS[kind];
}
