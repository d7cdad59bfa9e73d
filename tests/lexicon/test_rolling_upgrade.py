"""A replica of the first release shares a store with today's code."""

import json
import os
import subprocess
import sys

from rasa_toplex import open_store
from tests.test_released import check_out

REPLICA = """
import json, sys
from rasa_toplex import open_store
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.index import needle_of
from rasa_toplex.lexicon.store_source import StoreSource

store = open_store(sys.argv[1])
source = StoreSource(store)
for line in sys.stdin:
    if text := line.strip():
        store.add("city", [{"text": text, "value": "old"}])
    source.poll()
    [index] = source.indexes
    keys = [needle_of(fold(text)) for text in ("Oslo", "Bern", "Å/b")]
    held = dict(row.entry for key in keys for row in index.rows(key))
    print(json.dumps([index.counts, held]), flush=True)
"""


def test_both_read_what_the_other_writes(url, follow, tmp_path):
    check_out(tmp_path)
    with subprocess.Popen(
        [sys.executable, "-c", REPLICA, url],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    ) as replica:

        def old_view(adding=""):
            print(adding, file=replica.stdin, flush=True)
            return json.loads(replica.stdout.readline())

        assert old_view(adding="Oslo") == [{"city": 1}, {"Oslo": "old"}]
        store = open_store(url)
        store.add_examples("greet", ["yo"])
        store.add("city", ["OSLO", "Å/b"])
        assert old_view() == [{"city": 2}, {"OSLO": "old", "Å/b": None}]
        store.replace("city", ["Oslo"])
        assert old_view(adding="Bern") == [{"city": 2}, {"Oslo": None, "Bern": "old"}]
    assert follow(url).view().resolve("city", "bern")[0] == "old"
    assert store.examples("greet") == ["yo"]
