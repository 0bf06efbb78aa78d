import sys

import depthwall

symbol, *addresses = sys.argv[1:]
for event in depthwall.Stream(depthwall.Servers(addresses), [symbol]):
    if event.stale:
        print("stale:", event.stale, flush=True)
    for quote in event.update.quotes:
        print(f"{quote.state}, bid {quote.bid.price}", flush=True)
