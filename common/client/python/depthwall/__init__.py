"""Quotes, depth and every event from Depthwall's nodes and aggregators, and Arrow tables from files.

The servers' messages are in control_pb2.
"""
import importlib
from typing import TYPE_CHECKING

from ._errors import DataWarning, Error, Refused, SuspectData, UsageError
from ._files import Batches, batches, read

__all__ = [
    "Batches", "DataWarning", "Error", "Event", "RecordBatch", "RecordStream", "Refused", "Servers", "Stream",
    "SuspectData", "UsageError", "batches", "books", "read", "status",
]

if TYPE_CHECKING:
    from ._record_batch import RecordBatch
    from ._record_stream import RecordStream
    from ._requests import books, status
    from ._servers import Servers
    from ._stream import Event, Stream
else:
    # Imported on first use, so that reading files needs neither ZeroMQ nor Protobuf.
    _MODULES = {"books": "_requests", "status": "_requests", "Servers": "_servers", "Event": "_stream",
                "Stream": "_stream", "RecordBatch": "_record_batch", "RecordStream": "_record_stream",
                "control_pb2": "control_pb2"}

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            module = importlib.import_module(f".{_MODULES[name]}", __name__)
        except ModuleNotFoundError as error:
            if error.name != f"{__name__}.control_pb2":
                raise
            raise ImportError("depthwall was built without protoc, so it only reads files; "
                              "install protobuf-compiler, then this package again") from None
        return module if name == _MODULES[name] else getattr(module, name)

    def __dir__():
        return sorted({*globals(), *__all__})
