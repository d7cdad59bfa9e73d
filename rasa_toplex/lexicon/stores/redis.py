"""The store that replicas on many machines share. Each call is one script, and so is atomic."""

import json
import time
from collections.abc import Collection, Sequence
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.stores.base import Store, StoreError
from rasa_toplex.lexicon.stores.log import (
    FORMAT_VERSION,
    LOG_LENGTH,
    Change,
    Position,
    Reading,
    Section,
    record_of,
)
from rasa_toplex.lexicon.tables import Table

_CONNECT_SECONDS, _REPLY_SECONDS = 2, 30
# After a failover, a kept connection may lead to a server that answers and is no longer written to.
RECONNECT_SECONDS = 30
_KEYS = ("head", "log", "counts", "entries:")  # the last is followed by a table's name

_READ = """
local format, since, entities = ARGV[1], tonumber(ARGV[2]), cjson.decode(ARGV[3])
local head = redis.call('HMGET', KEYS[1], 'format', 'identity', 'revision', 'stamp')
if head[1] ~= format then return {head[1]} end
local behind = since and tonumber(head[3]) - since or 0
local log = behind > 0 and redis.call('LRANGE', KEYS[2], -behind, -1) or {}
if entities == cjson.null then entities = redis.call('HKEYS', KEYS[3]) end
local tables = {}
for i, entity in ipairs(entities) do
  local lines = redis.call('HVALS', KEYS[4] .. entity)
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
local changes, after = unpack(cjson.decode(ARGV[5]))
local head = redis.call('HMGET', KEYS[1], 'format', 'stamp')
if head[1] and head[1] ~= format then return {head[1]} end
if after ~= cjson.null and after ~= (head[2] or '') then return {format} end
-- Redis does not roll back, so first make sure that no key is of another type.
redis.call('LLEN', KEYS[2])
redis.call('HLEN', KEYS[3])
for _, change in ipairs(changes) do redis.call('HLEN', KEYS[4] .. change[1]) end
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
-- Lines with no value take the stored one, in the log's record too.
local function keep_values(key, add, place)
  local lines, kept = {}, false
  for i = 2, #add, 2 do
    local stored = not string.find(add[i], '\\t', 1, true) and redis.call('HGET', key, add[i - 1])
    local value = stored and string.match(stored, '\\t.*')
    if value then add[i], kept = add[i] .. value, true end
    lines[#lines + 1] = add[i]
  end
  local logged = kept and cjson.decode(record)
  if logged and not logged[place][5] then
    logged[place][2] = table.concat(lines, '\\n') .. '\\n'
    record = cjson.encode(logged)
  end
end
local removed = 0
for place, change in ipairs(changes) do
  local entity, add, remove, whole, keep = unpack(change)
  local key = KEYS[4] .. entity
  removed = removed + in_batches('HDEL', key, remove)
  if keep and redis.call('EXISTS', key) == 1 then keep_values(key, add, place) end
  if whole then redis.call('UNLINK', key) end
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
        super().__init__(location)
        self._address = location.address
        self._client = self._new_client()
        self._reader, self._writer = map(self._client.register_script, (_READ, _WRITE))

    def close(self) -> None:
        self._client.connection_pool.disconnect(inuse_connections=False)

    def _read(
        self, section: Section, since: int | None, entities: Collection[str] | None
    ) -> Reading | None:
        wanted = json.dumps(None if entities is None else list(entities))
        reply = self._run(self._reader, section, "" if since is None else since, wanted)
        if not reply:
            return None
        identity, revision, stamp, counts, log, tables = reply
        return Reading(
            Position(identity, int(revision), stamp),
            dict(zip(counts[::2], map(int, counts[1::2]), strict=True)),
            [item.partition(" ")[::2] for item in log],
            {name: Table(packed) for name, packed in tables},
        )

    def _write(
        self, section: Section, changes: Sequence[Change], stamp: str, after: str | None
    ) -> int | None:
        flat = [
            (entity, [part for pair in add.items() for part in pair], *rest)
            for entity, add, *rest in changes
        ]
        written = json.dumps([flat, after], ensure_ascii=False)
        reply = self._run(self._writer, section, LOG_LENGTH, record_of(changes), stamp, written)
        return int(reply[0]) if reply else None

    def _run(self, script: Any, section: Section, *arguments: str | int) -> list[Any]:
        keys = [":".join((*section.prefix, key)) for key in _KEYS]
        if time.monotonic() > self._reconnect_at:
            self._reconnect()
        try:
            try:
                version, *reply = script(keys, [FORMAT_VERSION, *arguments], self._client)
            except redis.ResponseError as error:
                # Inside a script, servers before 7.0 give this fault no type of its own.
                if not (isinstance(error, redis.ReadOnlyError) or "READONLY" in str(error)):
                    raise
                # A failover made it a replica. It wrote nothing, so a second try is safe.
                version, *reply = script(keys, [FORMAT_VERSION, *arguments], self._reconnect())
        except (redis.RedisError, OSError, UnicodeError, TypeError) as error:
            cause = str(error).rstrip(".")
            raise StoreError(f"Cannot use the store {self.name}: {cause}.") from None
        if version is not None:
            self._check_version(version)
        return reply

    def _reconnect(self) -> redis.Redis:
        """A new pool, since another thread may be about to return an old connection to this one."""
        self.close()
        self._client = self._new_client()
        return self._client

    def _new_client(self) -> redis.Redis:
        self._reconnect_at = time.monotonic() + RECONNECT_SECONDS
        try:
            return redis.Redis.from_url(
                self._address,
                decode_responses=True,
                socket_connect_timeout=_CONNECT_SECONDS,
                socket_timeout=_REPLY_SECONDS,
                retry=Retry(NoBackoff(), 0),  # a write sent twice could undo another's
            )
        except (ValueError, TypeError):
            raise LexiconError(f"The URL of the store {self.name} has a bad option.") from None
