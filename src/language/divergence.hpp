// Whether all the items of a group are sure to come to each place where they meet.
#pragma once

#include "language/meetings.hpp"

namespace isokern::language {

class Divergence : public Meetings {
 public:
  Divergence(const Syntax& syntax, const Unit& unit);

  /// The functions whose items must be kept in step, and those that they call.
  std::set<const Routine*> stepped;
  /// Whether one of them is known to need it. Otherwise its conditions may yet be the same for all items.
  bool is_certain = false;

 private:
  void find_parting(const Syntax& syntax);
};

}  // namespace isokern::language
