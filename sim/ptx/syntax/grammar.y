/* grammar.y: PTX's syntax, for either a module or the inside of a function's body. */

%define api.pure full
%define api.prefix {ptx_}
%define api.token.prefix {TOKEN_}
%define parse.error detailed
%param {void *scanner}
%parse-param {PtxParser *parser}

%code requires {
#include "sim/ptx/syntax/parser.h"
}

%code {
#include "sim/ptx/syntax/body.h"
#include "sim/ptx/syntax/declaration.h"
#include "sim/ptx/syntax/expression.h"
#include "sim/ptx/syntax/scanner.l.h"

#define YYMAXDEPTH 1000

static void ptx_error(void *scanner, PtxParser *parser, const char *message)
{
    (void)scanner;
    bool too_deep = g_str_equal(message, "memory exhausted");
    parser_fail(parser, "%s", too_deep ? "braces or brackets are nested too deeply" : message);
}

static const char *join_words(PtxParser *parser, const char *first, const char *second)
{
    g_autofree char *joined = g_strconcat(first, ".", second, NULL);
    return arena_string(&parser->module->arena, joined, strlen(joined));
}
}

%code provides {
#define YYSTYPE PTX_STYPE
}

%union {
    const char *text;
    TextSpan span;
    Linkage linkage;
    LocDirective location;
    Expr expr;
    Expr *guard;
    ExprList list;
    PtxSymbol *symbols;
}

%token START_MODULE START_BODY
%token ISA_VERSION ".version" TARGET ".target" ADDRESS_SIZE ".address_size" FILE ".file" LOC ".loc"
%token SECTION ".section" PRAGMA ".pragma" ALIAS ".alias" ENTRY ".entry" FUNC ".func"
%token ALIGN ".align" ATTRIBUTE ".attribute" PROTOTYPE ".callprototype" TARGETS ".branchtargets"
%token LOGICAL_OR "||" LOGICAL_AND "&&" EQUAL "==" UNEQUAL "!=" LESS_EQUAL "<=" GREATER_EQUAL ">="
%token SHIFT_LEFT "<<" SHIFT_RIGHT ">>"
%token <linkage> LINKAGE "linkage"
%token <text> STORAGE "state space" DOTTED "dotted word" STRING "string"
%token <span> WORD "name" BODY "{...}"
%token <expr> INTEGER "integer" REAL "floating-point number"

%type <span> mnemonic
%type <location> location
%type <expr> operand vector expr
%type <guard> guard
%type <list> operands exprs integers names
%type <symbols> signature parameters

%right '?'
%left "||"
%left "&&"
%left '|'
%left '^'
%left '&'
%left "==" "!="
%left '<' '>' "<=" ">="
%left "<<" ">>"
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

/* Bison counts errors in a variable that it never reads, which clang would warn of. */
%initial-action { (void)yynerrs; }

%%

input: START_MODULE ISA_VERSION REAL directives | START_BODY statements ;

/* ---- Modules ---- */

directives: %empty | directives directive ;

directive
    : TARGET targets
    | ADDRESS_SIZE INTEGER      { declare_address_size(parser, $2.bits); }
    | FILE INTEGER STRING stamp { declare_file(parser, $2.bits, $3); }
    | SECTION DOTTED BODY
    | PRAGMA pragmas ';'
    | ALIAS WORD ',' WORD ';'   { declare_alias(parser, $2.text, $4.text); }
    | linkage declaration ';'
    | linkage function tunings body
    ;

targets
    : WORD             { declare_target(parser, $1.text); }
    | targets ',' WORD { declare_target(parser, $3.text); }
    ;

stamp: %empty | ',' integers ;

integers
    : INTEGER              { $$ = expr_append(parser, (ExprList){0}, $1); }
    | integers ',' INTEGER { $$ = expr_append(parser, $1, $3); }
    ;

pragmas
    : STRING             { body_pragma(parser, $1); }
    | pragmas ',' STRING { body_pragma(parser, $3); }
    ;

linkage
    : %empty  { parser->linkage = LINKAGE_PRIVATE; }
    | LINKAGE { parser->linkage = $1; }
    ;

function
    : ENTRY WORD signature          { declare_function(parser, true, NULL, $2.text, $3); }
    | FUNC signature WORD signature { declare_function(parser, false, $2, $3.text, $4); }
    | FUNC ATTRIBUTE '(' unified ')' signature WORD signature
        { declare_function(parser, false, $6, $7.text, $8); }
    ;

signature
    : %empty             { $$ = NULL; }
    | '(' ')'            { $$ = NULL; }
    | '(' parameters ')' { $$ = $2; }
    ;

parameters
    : storage declarator                { $$ = declare_parameter(parser, NULL); }
    | parameters ',' storage declarator { $$ = declare_parameter(parser, $1); }
    ;

tunings
    : %empty
    | tunings DOTTED          { declare_tuning(parser, $2, (ExprList){0}); }
    | tunings DOTTED integers { declare_tuning(parser, $2, $3); }
    | tunings PRAGMA pragmas ';'
    ;

body
    : ';'  { declare_function_end(parser, (TextSpan){0}); }
    | BODY { declare_function_end(parser, $1); }
    ;

/* ---- Declarations ---- */

declaration: storage variable | declaration ',' variable ;

storage
    : STORAGE             { declare_start(parser); declare_storage(parser, $1); }
    | prefixes STORAGE    { declare_storage(parser, $2); }
    | storage dotted
    | storage qualifier
    ;

prefixes: { declare_start(parser); } qualifier | prefixes qualifier ;

qualifier
    : ALIGN INTEGER { declare_alignment(parser, $2.bits); }
    | ATTRIBUTE '(' dotted ')'
    | ATTRIBUTE '(' unified ')'
    ;

/* .unified(ID, ID) gives a name one address on the host and on the device, as all have here. */
unified: DOTTED '(' integers ')' ;

dotted
    : DOTTED  { declare_attribute(parser, $1); }
    | STORAGE { declare_attribute(parser, $1); }
    ;

variable
    : declarator             { declare_variable(parser); }
    | declarator '=' initial { declare_variable(parser); }
    ;

declarator
    : WORD                    { declare_name(parser, $1.text, 0); }
    | WORD '<' INTEGER '>'    { declare_name(parser, $1.text, MAX($3.bits, 1)); }
    | declarator '[' ']'      { declare_dimension(parser, 0); }
    | declarator '[' INTEGER ']' { declare_dimension(parser, $3.bits); }
    ;

initial
    : expr                   { declare_initial(parser, $1); }
    | row_start initials '}' { declare_row_end(parser); }
    | WORD '=' expr          { declare_member(parser); }
    | row_start '}'          { declare_row_end(parser); }
    ;

row_start: '{' { declare_row_start(parser); } ;
initials: initial | initials ',' initial ;

/* ---- Bodies ---- */

statements: %empty | statements statement ;

statement
    : ';'
    | '{' { body_open_scope(parser); } statements '}' { parser->scope = parser->scope->parent; }
    | linkage declaration ';'
    | PRAGMA pragmas ';'
    | TARGET targets
    | LOC location { body_location(parser, $2, NULL); }
    | LOC location ',' WORD function_name ',' WORD location { body_location(parser, $2, &$8); }
    | WORD ':'     { body_label(parser, $1); }
    | WORD ':' TARGETS names ';' { body_targets(parser, $1.text, $4); }
    | WORD ':' PROTOTYPE signature WORD signature prototype_tunings ';'
        { body_prototype(parser, $1.text, $4, $6); }
    | mnemonic operands ';'       { body_instruction(parser, NULL, $1.text, $2, $1.line); }
    | guard mnemonic operands ';' { body_instruction(parser, $1, $2.text, $3, $2.line); }
    ;

names
    : WORD                           { $$ = body_add_target(parser, (ExprList){0}, $1.text, 0); }
    | WORD '<' INTEGER '>'           { $$ = body_add_target(parser, (ExprList){0}, $1.text, $3.bits); }
    | names ',' WORD                 { $$ = body_add_target(parser, $1, $3.text, 0); }
    | names ',' WORD '<' INTEGER '>' { $$ = body_add_target(parser, $1, $3.text, $5.bits); }
    ;

location: INTEGER INTEGER INTEGER { $$ = (LocDirective){$1.bits, $2.bits, $3.bits}; } ;
function_name: WORD | WORD '+' INTEGER | DOTTED '+' INTEGER ;
prototype_tunings: %empty | prototype_tunings DOTTED | prototype_tunings DOTTED INTEGER ;

guard
    : '@' WORD     { $$ = expr_keep(parser, expr_name(parser, $2.text)); }
    | '@' '!' WORD { $$ = expr_keep(parser, expr_unary(parser, '!', expr_name(parser, $3.text))); }
    ;

mnemonic
    : WORD
    | mnemonic DOTTED  { $$ = $1; $$.text = join_words(parser, $1.text, $2); }
    | mnemonic STORAGE { $$ = $1; $$.text = join_words(parser, $1.text, $2); }
    ;

operands: %empty { $$ = (ExprList){0}; } | exprs ;

exprs
    : operand           { $$ = expr_append(parser, (ExprList){0}, $1); }
    | exprs ',' operand { $$ = expr_append(parser, $1, $3); }
    ;

operand
    : expr
    | vector
    | vector '|' WORD { $$ = expr_binary(parser, '|', $1, expr_name(parser, $3.text)); }
    | '[' exprs ']' address_suffix { $$ = expr_group(EXPR_ADDRESS, $2); }
    ;

address_suffix: %empty | DOTTED ; /* .unified */

vector: '{' exprs '}' { $$ = expr_group(EXPR_VECTOR, $2); } ;

expr
    : INTEGER
    | REAL
    | WORD                  { $$ = expr_name(parser, $1.text); }
    | WORD '(' expr ')'     { $$ = expr_generic(parser, $1.text, $3); }
    | INTEGER '(' expr ')'  { $$ = expr_masked(parser, $1.bits, $3); }
    | '(' operands ')'      { $$ = expr_group(EXPR_LIST, $2); }
    | '(' DOTTED ')' expr %prec UNARY { $$ = expr_cast(parser, $2, $4); }
    | '+' expr %prec UNARY  { $$ = expr_unary(parser, '+', $2); }
    | '-' expr %prec UNARY  { $$ = expr_unary(parser, '-', $2); }
    | '!' expr %prec UNARY  { $$ = expr_unary(parser, '!', $2); }
    | '~' expr %prec UNARY  { $$ = expr_unary(parser, '~', $2); }
    | expr '*' expr         { $$ = expr_binary(parser, '*', $1, $3); }
    | expr '/' expr         { $$ = expr_binary(parser, '/', $1, $3); }
    | expr '%' expr         { $$ = expr_binary(parser, '%', $1, $3); }
    | expr '+' expr         { $$ = expr_binary(parser, '+', $1, $3); }
    | expr '-' expr         { $$ = expr_binary(parser, '-', $1, $3); }
    | expr "<<" expr        { $$ = expr_binary(parser, SHIFT_LEFT, $1, $3); }
    | expr ">>" expr        { $$ = expr_binary(parser, SHIFT_RIGHT, $1, $3); }
    | expr '<' expr         { $$ = expr_binary(parser, '<', $1, $3); }
    | expr '>' expr         { $$ = expr_binary(parser, '>', $1, $3); }
    | expr "<=" expr        { $$ = expr_binary(parser, LESS_EQUAL, $1, $3); }
    | expr ">=" expr        { $$ = expr_binary(parser, GREATER_EQUAL, $1, $3); }
    | expr "==" expr        { $$ = expr_binary(parser, EQUAL, $1, $3); }
    | expr "!=" expr        { $$ = expr_binary(parser, UNEQUAL, $1, $3); }
    | expr '&' expr         { $$ = expr_binary(parser, '&', $1, $3); }
    | expr '^' expr         { $$ = expr_binary(parser, '^', $1, $3); }
    | expr '|' expr         { $$ = expr_binary(parser, '|', $1, $3); }
    | expr "&&" expr        { $$ = expr_binary(parser, LOGICAL_AND, $1, $3); }
    | expr "||" expr        { $$ = expr_binary(parser, LOGICAL_OR, $1, $3); }
    | expr '?' expr ':' expr %prec '?' { $$ = expr_choice(parser, $1, $3, $5); }
    ;
