// Rewrites that leave a back end's compiler no choice where its language differs from the text's, or where
// the language leaves a result open. They turn tokens into tokens, before any word is respelled.
#pragma once

#include "language/edits.hpp"

namespace isokern::language {

/// All that follow; and `m[i, j]` is refused. `syntax` is of the unit as it stands, and is outdated
/// afterwards. Items that run in loops are in step already.
void pin_meaning(const Syntax& syntax, Unit& unit, const SnippetScope& scope, bool whole_kernels,
                 bool has_loops = false);

/// Where only some items of a group reach a barrier, or items talk through volatile local memory, all go
/// through the code together and those that are not meant to be there do nothing. NVIDIA's GPUs need none of
/// it.
void keep_in_step(const Syntax& syntax, Unit& unit, Edits& edits);

/// `assert` gets its message. On the CPU it also leaves its function, so that what it guards does not run.
void word_assertions(const Syntax& syntax, const Unit& unit, Edits& edits);

/// For Target::checked: `*p`, vector loads and stores, and atomics stay within their arrays. In
/// `whole_kernels`, all items come to each barrier, and none races with another on local memory.
void check_memory(const Syntax& syntax, const Unit& unit, Edits& edits, bool whole_kernels);

/// Lanes often pass a variable that only their leader has set. It starts as 0, or compilers may take the
/// others' way for one that is never gone.
void start_shuffled_variables(const Syntax& syntax, const Unit& unit, Edits& edits);

/// Types on which C and C++ disagree, choices by vectors and by reals, partial braces and volatile vectors.
void pin_types(const Syntax& syntax, const Unit& unit, Edits& edits);

/// Signed arithmetic is done as unsigned, since no GPU's compiler has a flag that makes it wrap.
void wrap_overflow(const Syntax& syntax, const Unit& unit, Edits& edits);

/// Operands are evaluated from left to right wherever one could tell.
void pin_order(const Syntax& syntax, const Unit& unit, Edits& edits);

}  // namespace isokern::language
