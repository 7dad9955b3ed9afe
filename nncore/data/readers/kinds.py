"""Files that people bring and that are not read, each with a sentence that says what it is."""

import re
from collections.abc import Collection

_PICKLE = "It is a Python pickle, which is never opened because it can run code; save plain arrays with numpy.savez."
_BY_START = {
    rb"\x80[\x02-\x05]": _PICKLE,
    rb"%PDF-": "It is a PDF document, which is not read; save the page as a picture, or the table as CSV.",
    rb"\xd0\xcf\x11\xe0": "It is an old Excel or Word file, which is not read; save the table as .xlsx or CSV.",
    rb"PAR1\x15": "It is a Parquet file, which is not read; save the table as CSV.",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "It is an archive other than a zip; unpack it first.",
    rb'.{4}\0{4}\{"': "It is a safetensors file, which is not read; save its arrays with numpy.savez.",
}
_BY_MEMBER = {
    "word/document.xml": "It is a Word document, which is not read; save the table as CSV.",
    "ppt/presentation.xml": "It is a PowerPoint file, which is not read.",
    "xl/workbook.bin": "It is a binary Excel workbook, which is not read; save it as .xlsx or CSV.",
    "content.xml": "It is an OpenDocument file, such as .ods, which is not read; save the table as .xlsx or CSV.",
    "data.pkl": "It is a PyTorch file, which is never opened because it can run code; save arrays with numpy.savez.",
    "model.weights.h5": "It is a Keras model, which is not read; save it with numpy.savez(file, *model.get_weights()).",
}


def unread_kind(data: bytes) -> str | None:
    return next((kind for start, kind in _BY_START.items() if re.match(start, data, re.DOTALL)), None)


def unread_zip_kind(names: Collection[str]) -> str | None:
    """For formats that are zips inside. PyTorch's members are in a folder of any name."""
    names = {*names, *(name.partition("/")[2] for name in names if name.endswith(".pkl"))}
    return next((kind for member, kind in _BY_MEMBER.items() if member in names), None)
