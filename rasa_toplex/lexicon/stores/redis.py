"""The store that replicas on many machines share. Each call is one script, and so is atomic."""

import json
from collections.abc import Collection, Sequence
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.stores.base import (
    FORMAT_VERSION,
    LOG_LENGTH,
    Change,
    Position,
    Reading,
    Store,
    StoreError,
)

_CONNECT_SECONDS, _REPLY_SECONDS = 2, 30
_KEYS = ("toplex:head", "toplex:log", "toplex:counts")  # and toplex:entries:ENTITY

_READ = """
local format, since, entities = ARGV[1], tonumber(ARGV[2]), cjson.decode(ARGV[3])
local head = redis.call('HMGET', KEYS[1], 'format', 'identity', 'revision', 'stamp')
if head[1] ~= format then return {head[1]} end
local behind = since and tonumber(head[3]) - since or 0
local log = behind > 0 and redis.call('LRANGE', KEYS[2], -behind, -1) or {}
if entities == cjson.null then entities = redis.call('HKEYS', KEYS[3]) end
local tables = {}
for i, entity in ipairs(entities) do
  local lines = redis.call('HVALS', 'toplex:entries:' .. entity)
  if #lines ~= tonumber(redis.call('HGET', KEYS[3], entity) or 0) then
    return redis.error_reply('ERR the entries of ' .. entity .. ' were evicted or changed by hand; '
      .. 'write them again')
  end
  lines[#lines + 1] = ''
  tables[i] = {entity, table.concat(lines, '\\n')}
end
return {head[1], head[2], head[3], head[4], redis.call('HGETALL', KEYS[3]), log, tables}
"""

_WRITE = """
local format, log_length, record, stamp = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]
local changes = cjson.decode(ARGV[5])
local head = redis.call('HMGET', KEYS[1], 'format', 'stamp')
if head[1] and head[1] ~= format then return {head[1]} end
-- Redis does not roll back, so first make sure that no key is of another type.
redis.call('LLEN', KEYS[2])
redis.call('HLEN', KEYS[3])
for _, change in ipairs(changes) do redis.call('HLEN', 'toplex:entries:' .. change[1]) end
-- A full server refuses only a script's first write, and never one that deletes.
redis.call('HSET', KEYS[1], 'format', format, 'stamp', stamp)
if not head[1] then
  redis.call('HSET', KEYS[1], 'identity', stamp)
  redis.call('DEL', KEYS[2])
end
local function in_batches(command, key, items)
  local total = 0
  for i = 1, #items, 1000 do
    total = total + redis.call(command, key, unpack(items, i, math.min(i + 999, #items)))
  end
  return total
end
local removed = 0
for _, change in ipairs(changes) do
  local entity, add, remove, whole = unpack(change)
  local key = 'toplex:entries:' .. entity
  if whole then redis.call('UNLINK', key) end
  removed = removed + in_batches('HDEL', key, remove)
  in_batches('HSET', key, add)
  local count = redis.call('HLEN', key)
  if count > 0 then redis.call('HSET', KEYS[3], entity, count)
  else redis.call('HDEL', KEYS[3], entity) end
end
redis.call('HINCRBY', KEYS[1], 'revision', 1)
redis.call('RPUSH', KEYS[2], (head[2] or '') .. ' ' .. record)
redis.call('LTRIM', KEYS[2], -log_length, -1)
return {format, removed}
"""


class RedisStore(Store):
    def __init__(self, location: Location) -> None:
        super().__init__(location.name)
        try:
            self._client = redis.Redis.from_url(
                location.address,
                decode_responses=True,
                socket_connect_timeout=_CONNECT_SECONDS,
                socket_timeout=_REPLY_SECONDS,
                retry=Retry(NoBackoff(), 0),  # a write sent twice could undo another's
            )
        except (ValueError, TypeError):
            raise LexiconError(f"The URL of the store {self.name} has a bad option.") from None
        self._reader, self._writer = map(self._client.register_script, (_READ, _WRITE))

    def read(self, since: int | None = None, entities: Collection[str] | None = ()) -> Reading:
        wanted = json.dumps(None if entities is None else list(entities))
        reply = self._run(self._reader, "" if since is None else since, wanted)
        identity, revision, stamp, counts, log, tables = reply
        return Reading(
            Position(identity, int(revision), stamp),
            dict(zip(counts[::2], map(int, counts[1::2]), strict=True)),
            [item.partition(" ")[::2] for item in log],
            dict(tables),
        )

    def close(self) -> None:
        self._client.connection_pool.disconnect(inuse_connections=False)

    def _write(self, changes: Sequence[Change], record: str, stamp: str) -> int:
        flat = [
            (entity, [part for pair in add.items() for part in pair], remove, whole)
            for entity, add, remove, whole in changes
        ]
        written = json.dumps(flat, ensure_ascii=False)
        return int(self._run(self._writer, LOG_LENGTH, record, stamp, written)[0])

    def _run(self, script: Any, *arguments: str | int) -> list[Any]:
        try:
            version, *reply = script(keys=_KEYS, args=[FORMAT_VERSION, *arguments])
        except (redis.RedisError, OSError, UnicodeError, TypeError) as error:
            cause = str(error).rstrip(".")
            raise StoreError(f"Cannot use the store {self.name}: {cause}.") from None
        self._check_version(version)
        return reply
