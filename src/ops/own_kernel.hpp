#pragma once

#include "graph/journal.hpp"
#include "isokern/kernel.hpp"

namespace isokern::detail {

/// A kernel of the library's. Its arrays may be scratch that depends on the device, so the journal leaves it
/// out.
class OwnKernel {
 public:
  explicit OwnKernel(ElementwiseKernel::Definition definition) : kernel_(std::move(definition)) {}

  void run(ListOf<Argument> arguments, const CallOptions& options = {}) const {
    const journal::Quiet quiet;
    kernel_.run(arguments, options);
  }
  template <class... Arguments>
  void operator()(const Arguments&... arguments) const {
    run({Argument(arguments)...});
  }

 private:
  ElementwiseKernel kernel_;
};

}  // namespace isokern::detail
