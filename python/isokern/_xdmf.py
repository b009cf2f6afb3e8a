"""The XDMF text that lets ParaView open the snapshots of an HDF5 file."""

from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from isokern._grid import Grid


def _words(numbers: Iterable[Any]) -> str:
    return " ".join(map(str, numbers))


def _add_numbers(parent: Element, numbers: list[Any], kind: str = "Float") -> None:
    item = SubElement(
        parent, "DataItem", Format="XML", NumberType=kind, Precision="8", Dimensions=str(len(numbers))
    )
    item.text = _words(numbers)


def _add_dataset(mesh: Element, file_name: str, dataset: Any, ndim: int, points: list[int]) -> None:
    """One scalar for each component. ParaView has no complex numbers."""
    kind = {"f": "Float", "i": "Int", "u": "UInt"}.get(dataset.dtype.kind)
    if not kind:
        return
    if dataset.dtype.itemsize == 1:
        kind = kind.replace("Int", "Char")
    form = {"NumberType": kind, "Precision": str(dataset.dtype.itemsize)}
    for index in np.ndindex(dataset.shape[:-ndim]):
        name = "_".join(map(str, [dataset.name.rpartition("/")[2], *index]))
        parent = SubElement(mesh, "Attribute", Name=name, AttributeType="Scalar", Center="Node")
        if index:
            parent = SubElement(parent, "DataItem", form, ItemType="HyperSlab", Dimensions=_words(points))
            start, count = [*index, *[0] * ndim], [*[1] * len(index), *dataset.shape[-ndim:]]
            _add_numbers(parent, [*start, *[1] * dataset.ndim, *count], "Int")
        item = SubElement(
            parent, "DataItem", form, Format="HDF", Dimensions=_words(dataset.shape if index else points)
        )
        item.text = f"{file_name}:{dataset.name}"


def describe(file_name: str, grid: Grid, snapshots: Iterable[Any]) -> bytes:
    root = Element("Xdmf", Version="2.0")
    series = SubElement(
        SubElement(root, "Domain"), "Grid", Name="snapshots", GridType="Collection", CollectionType="Temporal"
    )
    missing = 3 - grid.ndim
    points = [*[1] * missing, *grid.shape]
    for snapshot in snapshots:
        mesh = SubElement(series, "Grid", Name=snapshot.name.rpartition("/")[2], GridType="Uniform")
        SubElement(mesh, "Time", Value=repr(float(snapshot.attrs["time"])))
        SubElement(mesh, "Topology", TopologyType="3DCoRectMesh", Dimensions=_words(points))
        geometry = SubElement(mesh, "Geometry", GeometryType="ORIGIN_DXDYDZ")
        _add_numbers(geometry, [0.0] * 3)
        _add_numbers(geometry, [*[1.0] * missing, *grid.spacing])
        for dataset in snapshot.values():
            _add_dataset(mesh, file_name, dataset, grid.ndim, points)
    ElementTree.indent(root)
    text: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return text
