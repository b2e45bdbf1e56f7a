/* grammar.h: runs the parser that flex and bison make of scanner.l and grammar.y. */
#pragma once

#include "sim/ptx/syntax/parser.h"

/* Parses `text`: as a body if the parser has a function, and otherwise as a module. */
void parser_run(PtxParser *parser, TextSpan text);
