"""Questions with one answer."""
import time
from collections.abc import Iterable
from contextlib import closing

from ._connection import SILENCE_MAX_S, Connection, check_size
from ._errors import Error, Refused
from ._servers import Servers
from .control_pb2 import Books, BooksRequest, Reply, Request, Status, StatusRequest

Symbols = str | bytes | Iterable[str | bytes]

_ANSWER_WAIT_S = 5


def encode_symbols(symbols: Symbols) -> list[bytes]:
    names = [symbols] if isinstance(symbols, (str, bytes)) else symbols
    # Python gives a command line's invalid UTF-8 as surrogates.
    return [name.encode(errors="surrogateescape") if isinstance(name, str) else name for name in names]


def status(servers: Servers) -> Status:
    """From the first server that answers."""
    return _ask(servers, Request(status=StatusRequest())).status


def books(
    servers: Servers, symbols: Symbols = (), *, depth: int = 0, by_venue: bool = False, with_bars: bool = False
) -> Books:
    """From the first server that answers. By default, every symbol to the published depth."""
    request = BooksRequest(symbols=encode_symbols(symbols), depth=depth, by_venue=by_venue, with_bars=with_bars)
    return _ask(servers, Request(books=request)).books


def _ask(servers: Servers, request: Request) -> Reply:
    check_size(request)
    problems = []
    refusals = 0
    for endpoint in servers.endpoints:
        began = time.monotonic()
        with closing(Connection(endpoint)) as connection:
            connection.send(request)
            answer = connection.receive(began + SILENCE_MAX_S)
            if not answer and (connection.was_admitted or endpoint is servers.endpoints[-1]):
                answer = connection.receive(began + _ANSWER_WAIT_S)
        reply = answer.reply if answer else Reply()
        if reply.WhichOneof("kind") == request.WhichOneof("kind"):
            return reply
        refusals += bool(reply.error)
        problems.append(f"{endpoint.address}: {reply.error or 'no answer'}")
    raise (Refused if refusals == len(problems) else Error)("; ".join(problems))
