import pytest
import yaml

from rasa_toplex.data import files
from rasa_toplex.data.files import load_yaml, quoted, read_text, write_text
from rasa_toplex.errors import DataError


def test_a_windows_file_reads_like_any_other(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffé\r\nb\r\n".encode())
    assert read_text(tmp_path / "a") == "é\nb\n"


def test_another_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "a").write_bytes("a\né".encode("cp1252"))
    with pytest.raises(DataError, match=r"line 2: .* Save it as UTF-8"):
        read_text(tmp_path / "a")


def test_an_absent_or_huge_file_is_refused(save, tmp_path, monkeypatch):
    with pytest.raises(DataError, match=r"Cannot read .*absent"):
        read_text(tmp_path / "absent")
    with pytest.raises(DataError, match="cannot be a file's name"):
        read_text("a\0.txt")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 3)
    with pytest.raises(DataError, match="larger than"):
        read_text(save("a", "four"))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(save, tmp_path):
    path = save("a", "old")
    with pytest.raises(UnicodeError):
        write_text(path, "new \ud800")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a", "old")]


def test_a_replaced_file_stays_private(save):
    path = save("a", "old")
    path.chmod(0o600)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_the_python_loader_gives_the_same(monkeypatch):
    monkeypatch.setattr(files, "_LOADER", yaml.BaseLoader)
    assert load_yaml("a: &x [No, 007]\nb: *x", "f") == {"a": ["No", "007"], "b": ["No", "007"]}


def test_quoted_text_is_one_short_harmless_line():
    assert quoted("a\n\x1b[2Jb") == r"'a \x1b[2Jb'"
    assert quoted("abcd", 3) == "'abc...'"


def test_scalars_stay_text():
    words = ["No", "on", "007", "1.10", "null", "2024-01-01"]
    assert load_yaml(f"[{', '.join(words)}]", "f") == words


def test_tags_run_nothing():
    assert load_yaml("!!python/object/apply:math.sqrt [4]", "f") == ["4"]


def test_aliases_and_merge_keys_work():
    loaded = load_yaml("a: &x {b: 1, c: 2}\nd: {<<: *x, c: 3}\n---\n", "f")
    assert loaded == {"a": {"b": "1", "c": "2"}, "d": {"b": "1", "c": "3"}}


@pytest.mark.parametrize("text", ["", "# only\n# comments\n", "---\n"])
def test_an_empty_document_is_none(text):
    assert load_yaml(text, "f") is None


BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(BOMB, "aliases repeat", id="alias bomb"),
        pytest.param("- " * 200_000, "nested more than", id="deep"),
        pytest.param("[" * 200_000, "nested more than|nesting depth", id="deep flow"),
        ("a: &a [*a]", "names no anchor"),
        ("a: 1\na: 2", "key 'a' twice"),
        ("[a]: 1", "not text"),
        ("a: 1\n---\nb: 2", "line 3: a second YAML document"),
        ("a:\n\t- b", "line 2, column 1: this is not valid YAML"),
        ("a: \x00", "not valid YAML"),
    ],
)
def test_bad_yaml_is_refused(text, message):
    with pytest.raises(DataError, match=message):
        load_yaml(text, "f")
