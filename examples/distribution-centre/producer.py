#!/usr/bin/env python3
"""Prints messages for all three stores as KEY<TAB>MESSAGE lines, for any Kafka producer to send."""

import json
import sys
from typing import Any

Json = dict[str, Any]

HOUR_MS = 3_600_000
PRODUCTS: Json = {"store": "mysql", "db": "shop", "table": "products"}
ARTICLES: Json = {"store": "es", "index": "articles"}


def send(location: Json, action: str, entity: Json | None = None, **more: Any) -> None:
    # Messages with the same Kafka key stay in order.
    key = location.get("table") or location.get("index") or location["key"]
    message = {"location": location, "action": action, "entity": entity, **more}
    print(key, json.dumps(message), sep="\t")


def redis(key: str) -> Json:
    return {"store": "redis", "key": key}


def stock() -> None:
    columns = {"id": "bigint", "name": "varchar(100)", "stock": "int"}
    send(PRODUCTS, "schema", {"columns": [{"name": n, "type": t} for n, t in columns.items()], "key": ["id"]})
    send(PRODUCTS, "insert", {"columns": list(columns), "rows": [[1, "tea", 10], [2, "抹茶", 5], [3, "mate", 0]]})

    send(redis("banner"), "set", {"value": "Opening week"})
    send(redis("session:1"), "hset", {"fields": {"user": "ada", "cart": "2"}}, ttl_ms=HOUR_MS)
    send(redis("session:2"), "hset", {"fields": {"user": "bob"}}, ttl_ms=HOUR_MS)

    send(ARTICLES, "schema", {"mappings": {"properties": {"title": {"type": "text"}, "tag": {"type": "keyword"}}}})
    send({**ARTICLES, "id": "brewing"}, "put", {"title": "How to brew", "tag": "guide"})
    send({**ARTICLES, "id": "opening"}, "put", {"title": "We are open", "tag": "news"})


def sell() -> None:
    send(PRODUCTS, "sql", {"template": "update shop.products set stock = stock - %s where id = %s", "params": [3, 1]})
    send(PRODUCTS, "delete", {"where": {"eq": {"stock": 0}}})

    send(redis("session:1"), "hdel", {"fields": ["cart"]})
    send(redis("session:2"), "delete")
    send(redis("offer"), "set", {"value": "10% off"}, ttl_ms=2 * HOUR_MS)

    send({**ARTICLES, "id": "brewing"}, "patch", {"tag": "classic"})
    send({**ARTICLES, "id": "opening"}, "delete")


if __name__ == "__main__":
    if sys.argv[1:] not in (["stock"], ["sell"]):
        sys.exit("usage: producer.py stock|sell")
    stock() if sys.argv[1] == "stock" else sell()
