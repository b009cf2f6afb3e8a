#pragma once

#include "isokern/io.hpp"
#include "run_request.hpp"

namespace isokern::cli {

/// One of the kernel's arguments, on the host.
struct Variable {
  std::string name;
  DType dtype;
  std::optional<Scalar> scalar;
  std::optional<HostArray>
      items;  ///< Neither of the two, for an array that starts as zeros or is yet to be drawn.
  bool is_uniform = false;
  std::optional<std::string> saved_as;  ///< Set for an output; empty if it is only compared.
};

struct Inputs {
  DType dtype;  ///< Of results.
  std::vector<Variable> variables;
};

/// Reads the files. Outputs come after the inputs.
Inputs read_inputs(const RunRequest& request);

/// Draws the `uniform` inputs, once the shape is known.
void draw_inputs(Inputs& inputs, const RunRequest& request, const Shape& shape);

}  // namespace isokern::cli
