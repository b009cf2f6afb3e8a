#include "isokern/segments.hpp"

#include "define.hpp"

namespace isokern::python {

void bind_segments(nb::module_& module) {
  define_function(
      module, "reduce_segments", reduce_segments, "values"_a, "offsets"_a, "operation"_a = "sum",
      "axis"_a = 0, "dtype"_a = nb::none(),
      "Reduces each `values[offsets[k]:offsets[k + 1]]` by the tree, with 'sum', 'prod', 'min', 'max', "
      "'mean', 'any' or 'all'.");
  define_function(module, "reduceat", reduceat, "values"_a, "indices"_a, "operation"_a = "sum", "axis"_a = 0,
                  "dtype"_a = nb::none(),
                  "NumPy's `ufunc.reduceat`, with the operations of `reduce_segments`.");
  // isokern/_sparse.py wraps it.
  nb::class_<CsrMatrix>(module, "_CsrMatrix")
      .def(
          "__init__",
          [](CsrMatrix* self, const Array& data, const Array& indices, const Array& indptr,
             nb::handle shape) {
            const Shape extents = to_shape(shape);
            new (self) CsrMatrix(released([&] { return CsrMatrix(data, indices, indptr, extents); }));
          },
          "data"_a, "indices"_a, "indptr"_a, "shape"_a)
      .def_prop_ro("data", [](const CsrMatrix& self) { return self.data(); })
      .def_prop_ro("shape", [](const CsrMatrix& self) { return from_shape(self.shape()); })
      .def("indices", &CsrMatrix::indices, nb::call_guard<nb::gil_scoped_release>())
      .def("indptr", &CsrMatrix::indptr, nb::call_guard<nb::gil_scoped_release>())
      .def("matmul", &CsrMatrix::matmul, "x"_a, nb::call_guard<nb::gil_scoped_release>())
      .def("transpose", &CsrMatrix::transpose, nb::call_guard<nb::gil_scoped_release>())
      .def("to_dense", &CsrMatrix::to_dense, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace isokern::python
