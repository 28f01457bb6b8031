/*
 * The grammar of LPC. It has no conflicts: the dangling else and the binary operators are settled
 * by the precedences below. Each action hands its parts to the checker.
 *
 * It also accepts what people often write by mistake, such as an initialiser, so that the error
 * can say what the rule is and the declaration still counts.
 */
%require "3.6"
%define api.pure full
%define api.prefix {grammar_}
%define api.token.prefix {GRAMMAR_}
%define api.token.raw
%define api.value.type union
%define api.location.type {SourcePosition}
%define parse.error custom
%locations
%param {Compilation *c}
%expect 0

%code requires {
#include "compiler/check/expression.h"
#include "compiler/check/declare.h"
}

%code {
#include "compiler/diagnostics.h"
#include "compiler/inherit.h"
#include "compiler/parser.h"
#include "compiler/check/statement.h"

/* The stacks grow in the arena, since a hook may leave by longjmp. */
#define YYMALLOC(size) arena_alloc(&c->arena, (size_t)(size))
#define YYFREE(block) (void)(block)
#define YYMAXDEPTH MAX_PARSER_DEPTH

/* A construct stands where it begins; an empty one, where the last ended. */
#define YYLLOC_DEFAULT(result, parts, count) (result) = YYRHSLOC(parts, (count) ? 1 : 0)

#define NO_NODES ((NodeList){0})

static int grammar_lex(GRAMMAR_STYPE *value, SourcePosition *position, Compilation *c);
static void grammar_error(const SourcePosition *position, Compilation *c, const char *message);
}

%initial-action { @$ = (SourcePosition){c->program->name->text, 1, 1}; }

%token END 0 "the end of the file"
%token <Name *> NAME "a name"
%token <int64_t> INT_LITERAL "a number"
%token <double> FLOAT_LITERAL "a float"
%token <SourceText> STRING_LITERAL "a string"
%token ATOMIC "'atomic'" BREAK "'break'" CASE "'case'" CATCH "'catch'" CONTINUE "'continue'"
    DEFAULT "'default'" DO "'do'" ELSE "'else'" FLOAT "'float'" FOR "'for'" GOTO "'goto'" IF "'if'"
    INHERIT "'inherit'" INT "'int'" MAPPING "'mapping'" MIXED "'mixed'" NEW "'new'" NIL "'nil'"
    NOMASK "'nomask'" OBJECT "'object'" OPERATOR "'operator'" PRIVATE "'private'" RETURN "'return'"
    RLIMITS "'rlimits'" STATIC "'static'" STRING "'string'" SWITCH "'switch'" TRY "'try'"
    VARARGS "'varargs'" VOID "'void'" WHILE "'while'"
%token LEFT_PAREN "(" RIGHT_PAREN ")" LEFT_BRACKET "[" RIGHT_BRACKET "]" LEFT_BRACE "{"
    RIGHT_BRACE "}" COMMA "," SEMICOLON ";" COLON ":" QUESTION "?" SCOPE "::" RANGE ".."
    ELLIPSIS "..." ARROW "->" INSTANCE_OF "<-" PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%"
    AMPERSAND "&" CARET "^" BAR "|" TILDE "~" NOT "!" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" LESS "<"
    GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!=" AND "&&" OR "||"
    INCREMENT "++" DECREMENT "--" ASSIGN "=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*="
    SLASH_ASSIGN "/=" PERCENT_ASSIGN "%=" AMPERSAND_ASSIGN "&=" CARET_ASSIGN "^=" BAR_ASSIGN "|="
    SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>="

%precedence WITHOUT_ELSE
%precedence ELSE
%left "||"
%left "&&"
%left "|"
%left "^"
%left "&"
%left "==" "!="
%left "<" ">" "<=" ">="
%left "<<" ">>"
%left "+" "-"
%left "*" "/" "%"

%type <uint32_t> optional_modifiers modifiers modifier optional_varargs
%type <int> stars
%type <Type> type
%type <Specifier> specifier declarators
%type <Declarator *> variable signature parameter_list parameters parameter
%type <Name *> inherit_label function_name error_name
%type <Scope *> items
%type <JumpTarget *> label
%type <Operator> update
%type <CallName> call_name
%type <Arguments> arguments
%type <NodeList> list elements pairs optional_pairs
%type <Node *> path path_atom object_path block block_rest guarded statement condition
    optional_condition optional_expression expression assignment conditional binary unary postfix
    primary

%%

program
    : %empty
    | program definition { c->unsettled = false; }
    | program error { yyclearin; yyerrok; if (!parser_skip_definition(c)) YYABORT; }
    ;

definition
    : optional_modifiers INHERIT inherit_label object_word path ";" { inherit_path(c, @2, $1, $3, $5); }
    | declaration
    | function_head block_rest { declare_function_end(c, $2); }
    | ";" { compile_error(c, @1, "this ';' ends nothing; a function's '}' needs none"); }
    ;

inherit_label: %empty { $$ = NULL; } | NAME ;
object_word: %empty | OBJECT ;

path
    : path_atom
    | path "+" path_atom { $$ = check_binary(c, @2, OPERATOR_ADD, $1, $3); }
    ;

path_atom
    : STRING_LITERAL { $$ = check_string(c, @1, $1.bytes, $1.length); }
    | "(" path ")" { $$ = $2; }
    ;

object_path: object_word path_atom { $$ = $2; } ;

/* Declarations. */

modifiers: modifier | modifiers modifier { $$ = $1 | $2; } ;
optional_modifiers: %empty { $$ = 0; } | modifiers ;

modifier
    : PRIVATE { $$ = MODIFIER_PRIVATE; }
    | STATIC { $$ = MODIFIER_STATIC; }
    | NOMASK { $$ = MODIFIER_NOMASK; }
    | ATOMIC { $$ = MODIFIER_ATOMIC; }
    | VARARGS { $$ = MODIFIER_VARARGS; }
    ;

type
    : INT { $$ = type_of(TYPE_INT); }
    | FLOAT { $$ = type_of(TYPE_FLOAT); }
    | STRING { $$ = type_of(TYPE_STRING); }
    | MAPPING { $$ = type_of(TYPE_MAPPING); }
    | MIXED { $$ = type_of(TYPE_MIXED); }
    | VOID { $$ = type_of(TYPE_VOID); }
    | OBJECT { $$ = type_of(TYPE_OBJECT); }
    | OBJECT path { $$ = declare_object_type(c, $2); }
    ;

stars: %empty { $$ = 0; } | stars "*" { $$ = $1 + ($1 <= MAX_STARS); } ;

specifier
    : type { $$ = (Specifier){.type = $1}; }
    | modifiers type { $$ = (Specifier){$1, $2}; }
    ;

declaration: declarators ";" ;

declarators
    : specifier variable { declare_variable(c, $1, $2); } initialiser { $$ = $1; }
    | specifier signature { declare_prototype(c, $$ = $1, $2); }
    | declarators "," variable { declare_variable(c, $1, $3); } initialiser { $$ = $1; }
    | declarators "," signature { declare_prototype(c, $$ = $1, $3); }
    ;

variable
    : stars NAME { $$ = declarator_new(c, @2, $1, $2); }
    | stars NAME "["
        { compile_error(c, @3, "an array is declared as *%s, and made with allocate()", $2->text); }
      optional_expression "]" { $$ = declarator_new(c, @2, $1 + 1, $2); }
    ;

initialiser
    : %empty
    | "=" { compile_error(c, @1, "a declaration cannot give a value; assign it in %s",
                          c->body.scope ? "a statement" : "a function such as create()"); }
      assignment { (void)$3; }
    ;

signature
    : stars function_name "(" parameter_list ")"
        { $$ = $4; $$->name = $2; $$->position = @$ = @2; $$->stars = $1; }
    ;

function_head
    : specifier signature "{" { declare_function_start(c, $1, $2); }
    | optional_modifiers function_name "(" parameter_list ")" "{"
        { $4->name = $2; $4->position = @2;
          declare_function_start(c, (Specifier){.modifiers = $1}, $4); }
    ;

/* Its value is the function's declarator, as yet without a name. */
parameter_list
    : %empty { $$ = declarator_new(c, @$, 0, NULL); }
    | VOID { $$ = declarator_new(c, @$, 0, NULL); }
    | parameters { $$ = declarator_new(c, @$, 0, NULL); $$->parameters = $1; }
    | parameters "..."
        { $$ = declarator_new(c, @$, 0, NULL); $$->parameters = $1; $$->collects = true; }
    ;

parameters: parameter | parameters "," parameter { $$ = $3; $$->next = $1; } ;

parameter
    : type stars NAME { $$ = declarator_new(c, @3, $2, $3); $$->specifier.type = $1; }
    | VARARGS type stars NAME
        { $$ = declarator_new(c, @4, $3, $4); $$->specifier = (Specifier){MODIFIER_VARARGS, $2}; }
    | optional_varargs NAME { $$ = declarator_new(c, @2, 0, $2); $$->specifier.modifiers = $1; }
    ;

optional_varargs: %empty { $$ = 0; } | VARARGS { $$ = MODIFIER_VARARGS; } ;

function_name
    : NAME
    | OPERATOR overloadable { $$ = parser_operator_name(c, token_kind_text(c->reader.token.kind)); }
    | OPERATOR "[" "]" { $$ = parser_operator_name(c, "[]"); }
    | OPERATOR "[" "]" "=" { $$ = parser_operator_name(c, "[]="); }
    | OPERATOR "[" ".." "]" { $$ = parser_operator_name(c, "[..]"); }
    ;

/* These reduce without reading ahead, so the reader still holds the token. */
overloadable
    : "+" | "-" | "*" | "/" | "%" | "&" | "^" | "|" | "<" | ">" | "<=" | ">=" | "<<" | ">>" | "~"
    | "++" | "--"
    ;

/* Statements. */

block: "{" { block_open(c, @1); } block_rest { $$ = $3; } ;
block_rest: items "}" { (void)$1; $$ = block_close(c, @$); } ;

items
    : %empty { $$ = c->body.scope; $$->braces = c->reader.blocks; }
    | items declaration { $$ = $1; block_add_declaration(c, @2); }
    | items statement { $$ = $1; block_add(c, $2); }
    | items error { $$ = $1; yyclearin; yyerrok; if (!parser_skip_statement(c, $1)) YYABORT; }
    ;

guarded: { guard_open(c, @$); } block { $$ = guard_close(c, $2); } ;

statement
    : ";" { $$ = NULL; }
    | expression ";"
    | block
    | label ":" statement { $$ = check_labelled(c, @1, $1, $3); }
    | IF "(" condition ")" statement %prec WITHOUT_ELSE { $$ = check_if(c, @1, $3, $5, NULL); }
    | IF "(" condition ")" statement ELSE statement { $$ = check_if(c, @1, $3, $5, $7); }
    | WHILE "(" condition ")" loop statement { $$ = check_loop_close(c, @1, NODE_WHILE, $3, NULL, $6); }
    | DO loop statement WHILE "(" condition ")" ";" { $$ = check_loop_close(c, @1, NODE_DO, $6, NULL, $3); }
    | FOR "(" optional_expression ";" optional_condition ";" optional_expression ")" loop statement
        { $$ = check_for(c, @1, $3, check_loop_close(c, @1, NODE_WHILE, $5, $7, $10)); }
    | FOR "(" type stars NAME
        { compile_error(c, @3, "for cannot declare %s; do that at the top of a block", $5->text);
          (void)$3, (void)$4, $$ = NULL; YYERROR; }
    | specifier signature "{"
        { compile_fatal(c, @2, "%s() cannot be defined inside %s(); is a '}' missing above?",
                        $2->name->text, c->body.function->name->text);
          (void)$1, $$ = NULL; }
    | SWITCH "(" expression ")" <Node *>{ $$ = switch_open(c, @1, $3); } block
        { $$ = switch_close(c, @1, $5, $6); }
    | BREAK ";" { $$ = check_break(c, @1); }
    | CONTINUE ";" { $$ = check_continue(c, @1); }
    | GOTO NAME ";" { $$ = check_goto(c, @1, $2); }
    | RETURN optional_expression ";" { $$ = check_return(c, @1, $2); }
    | RLIMITS "(" expression ";" expression ")" { check_limits(c, $3, $5); } guarded
        { $$ = check_rlimits(c, @1, $3, $5, $8); }
    | CATCH guarded { $$ = check_try(c, @1, $2, NULL, NULL); }
    | CATCH guarded ":" statement { $$ = check_try(c, @1, $2, NULL, $4); }
    | TRY guarded CATCH "(" error_name ")" "{" <Local *>{ $$ = handler_open(c, @5, $5); } block_rest
        { $$ = check_try(c, @1, $2, $8, $9); }
    ;

label
    : NAME { $$ = check_label(c, @1, $1); }
    | CASE conditional { $$ = check_case(c, @1, $2, NULL); }
    | CASE conditional ".." conditional { $$ = check_case(c, @1, $2, $4); }
    | DEFAULT { $$ = check_default(c, @1); }
    ;

loop: %empty { check_loop_open(c, @$); } ;
error_name: NAME | "..." { $$ = NULL; } ;
condition: expression { $$ = check_condition(c, $1); } ;
optional_condition: %empty { $$ = NULL; } | condition ;
optional_expression: %empty { $$ = NULL; } | expression ;

/* Expressions. */

expression
    : assignment
    | expression "," assignment { $$ = check_comma(c, @1, $1, $3); }
    ;

assignment
    : conditional
    | conditional "=" assignment { $$ = check_assign(c, @2, $1, $3); }
    | conditional update assignment { $$ = check_update(c, @2, $2, $1, $3); }
    ;

update
    : "+=" { $$ = OPERATOR_ADD; }
    | "-=" { $$ = OPERATOR_SUBTRACT; }
    | "*=" { $$ = OPERATOR_MULTIPLY; }
    | "/=" { $$ = OPERATOR_DIVIDE; }
    | "%=" { $$ = OPERATOR_MODULO; }
    | "&=" { $$ = OPERATOR_AND; }
    | "|=" { $$ = OPERATOR_OR; }
    | "^=" { $$ = OPERATOR_XOR; }
    | "<<=" { $$ = OPERATOR_SHIFT_LEFT; }
    | ">>=" { $$ = OPERATOR_SHIFT_RIGHT; }
    ;

conditional
    : binary
    | binary "?" expression ":" conditional { $$ = check_choice(c, @2, $1, $3, $5); }
    ;

binary
    : unary
    | binary "*" binary { $$ = check_binary(c, @2, OPERATOR_MULTIPLY, $1, $3); }
    | binary "/" binary { $$ = check_binary(c, @2, OPERATOR_DIVIDE, $1, $3); }
    | binary "%" binary { $$ = check_binary(c, @2, OPERATOR_MODULO, $1, $3); }
    | binary "+" binary { $$ = check_binary(c, @2, OPERATOR_ADD, $1, $3); }
    | binary "-" binary { $$ = check_binary(c, @2, OPERATOR_SUBTRACT, $1, $3); }
    | binary "<<" binary { $$ = check_binary(c, @2, OPERATOR_SHIFT_LEFT, $1, $3); }
    | binary ">>" binary { $$ = check_binary(c, @2, OPERATOR_SHIFT_RIGHT, $1, $3); }
    | binary "<" binary { $$ = check_binary(c, @2, OPERATOR_LESS, $1, $3); }
    | binary ">" binary { $$ = check_binary(c, @2, OPERATOR_GREATER, $1, $3); }
    | binary "<=" binary { $$ = check_binary(c, @2, OPERATOR_LESS_EQUAL, $1, $3); }
    | binary ">=" binary { $$ = check_binary(c, @2, OPERATOR_GREATER_EQUAL, $1, $3); }
    | binary "==" binary { $$ = check_equal(c, @2, $1, $3); }
    | binary "!=" binary { $$ = check_not(c, @2, check_equal(c, @2, $1, $3)); }
    | binary "&" binary { $$ = check_binary(c, @2, OPERATOR_AND, $1, $3); }
    | binary "^" binary { $$ = check_binary(c, @2, OPERATOR_XOR, $1, $3); }
    | binary "|" binary { $$ = check_binary(c, @2, OPERATOR_OR, $1, $3); }
    | binary "&&" binary { $$ = check_logical(c, @2, NODE_AND, $1, $3); }
    | binary "||" binary { $$ = check_logical(c, @2, NODE_OR, $1, $3); }
    ;

unary
    : postfix
    | "++" unary { $$ = check_step(c, @1, NODE_ASSIGN, OPERATOR_INCREMENT, $2); }
    | "--" unary { $$ = check_step(c, @1, NODE_ASSIGN, OPERATOR_DECREMENT, $2); }
    | "-" unary { $$ = check_unary(c, @1, OPERATOR_NEGATE, $2); }
    | "~" unary { $$ = check_unary(c, @1, OPERATOR_COMPLEMENT, $2); }
    | "+" unary { $$ = check_value(c, $2); }
    | "!" unary { $$ = check_not(c, @1, $2); }
    | "(" type stars ")" unary { $$ = check_cast(c, @1, declare_stars(c, @2, $2, $3), $5); }
    ;

postfix
    : primary
    | postfix "++" { $$ = check_step(c, @2, NODE_POSTFIX, OPERATOR_INCREMENT, $1); }
    | postfix "--" { $$ = check_step(c, @2, NODE_POSTFIX, OPERATOR_DECREMENT, $1); }
    ;

primary
    : INT_LITERAL { $$ = node_int(c, @1, $1); }
    | FLOAT_LITERAL { $$ = node_float(c, @1, $1); }
    | STRING_LITERAL { $$ = check_string(c, @1, $1.bytes, $1.length); }
    | NIL { $$ = check_nil(c, @1); }
    | NAME { $$ = check_variable(c, @1, $1, false); }
    | "::" NAME { $$ = check_variable(c, @1, $2, true); }
    | "(" expression ")" { $$ = $2; }
    | "(" "{" elements "}" ")" { $$ = check_array(c, @1, $3); }
    | "(" "[" optional_pairs "]" ")" { $$ = check_mapping(c, @1, $3); }
    | CATCH "(" expression ")" { $$ = check_catch(c, @1, $3); }
    | call_name "(" arguments ")" { $3.line = @2.line; $$ = check_call(c, @1, $1, $3); }
    | NEW object_path { $$ = check_new(c, @1, $2, (Arguments){0}); }
    | NEW object_path "(" arguments ")" { $$ = check_new(c, @1, $2, $4); }
    | primary "->" NAME "(" arguments ")" { $$ = check_send(c, @3, $1, $3, $5); }
    | primary "<-" object_path { $$ = check_instance_of(c, @2, $1, $3); }
    | primary "[" expression "]" { $$ = check_index(c, @2, $1, $3); }
    | primary "[" optional_expression ".." optional_expression "]"
        { $$ = check_range(c, @2, $1, $3, $5); }
    ;

call_name
    : function_name { report_foreach(c, @1, $1); $$ = (CallName){.name = $1}; }
    | "::" function_name { $$ = (CallName){.name = $2, .inherited = true}; }
    | NAME "::" function_name { $$ = (CallName){.name = $3, .label = $1, .inherited = true}; }
    ;

arguments
    : %empty { $$ = (Arguments){0}; }
    | list { $$ = (Arguments){.list = $1}; }
    | list "..." { $$ = (Arguments){.list = $1, .spreads = true}; }
    ;

list
    : assignment { $$ = list_append(NO_NODES, $1); }
    | list "," assignment { $$ = list_append($1, $3); }
    ;

elements: %empty { $$ = NO_NODES; } | list | list "," ;

pairs
    : assignment ":" assignment { $$ = list_append(list_append(NO_NODES, $1), $3); }
    | pairs "," assignment ":" assignment { $$ = list_append(list_append($1, $3), $5); }
    ;

optional_pairs: %empty { $$ = NO_NODES; } | pairs | pairs "," ;

%%

static int grammar_lex(GRAMMAR_STYPE *value, SourcePosition *position, Compilation *c)
{
    static const uint8_t codes[TOKEN_KIND_COUNT] = {
#define X(name, spelling) [TOKEN_##name] = GRAMMAR_##name,
        X(END, ) X(NAME, ) X(INT_LITERAL, ) X(FLOAT_LITERAL, ) X(STRING_LITERAL, )
        TOKEN_KEYWORDS(X) TOKEN_PUNCTUATORS(X)
#undef X
    };
    const Token *token = parser_next(c);
    *position = token->position;
    if (token->kind == TOKEN_NAME) {
        value->GRAMMAR_NAME = names_get(&c->names, token->text, token->length);
    } else if (token->kind == TOKEN_INT_LITERAL) {
        value->GRAMMAR_INT_LITERAL = token->integer;
    } else if (token->kind == TOKEN_FLOAT_LITERAL) {
        value->GRAMMAR_FLOAT_LITERAL = token->real;
    } else if (token->kind == TOKEN_STRING_LITERAL) {
        value->GRAMMAR_STRING_LITERAL = (SourceText){token->text, token->length};
    }
    return codes[token->kind];
}

/* Bison comes here only when its stack is full. */
static void grammar_error(const SourcePosition *position, Compilation *c, const char *message)
{
    (void)message;
    compile_fatal(c, *position, "this code is nested or chained too deeply to be parsed");
}

static int yyreport_syntax_error(const yypcontext_t *context, Compilation *c)
{
    yysymbol_kind_t symbols[YYNTOKENS];
    const char *names[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    for (int i = 0; i < count; i++) {
        names[i] = yysymbol_name(symbols[i]);
    }
    parser_complain(c, names, count);
    return 0;
}
