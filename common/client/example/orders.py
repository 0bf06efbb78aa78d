import sys

import depthwall

symbol, *addresses = sys.argv[1:]
for batch in depthwall.RecordStream(depthwall.Servers(addresses), "orders", symbols=[symbol]):
    for gap in batch.missed:
        print(f"missed {gap.first} to {gap.last}", flush=True)
    if batch.snapshot:
        print("snapshot", flush=True)
    for order in batch:
        print(f"{order.sequence} {order.action} {order.shares} at {order.price}", flush=True)
