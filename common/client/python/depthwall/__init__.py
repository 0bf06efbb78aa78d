"""Quotes, depth, trades and status from Depthwall's nodes and aggregators. The messages are in control_pb2."""
from ._errors import Error, Refused
from ._requests import books, status
from ._servers import Servers
from ._stream import Event, Stream

__all__ = ["Error", "Event", "Refused", "Servers", "Stream", "books", "status"]
