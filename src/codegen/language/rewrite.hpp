// The rewrites, in the order in which they are made.
#pragma once

#include "codegen/language/call_graph.hpp"
#include "codegen/language/draft.hpp"

namespace isokern::codegen {

/// Names, qualifiers, casts and calls. Only `whole_kernels` may ask which work item they are.
void rewrite_words(Draft& draft, Unit& unit, const CallGraph& graph, bool whole_kernels);

/// Literals, swizzles and `printf` formats, for the back ends that compile C++.
void rewrite_vectors(Draft& draft, Unit& unit);

/// Gives the functions and constants at file scope the qualifiers that the back end needs.
void rewrite_file_scope(Draft& draft, const Unit& unit, const CallGraph& graph);

}  // namespace isokern::codegen
