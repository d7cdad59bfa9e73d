import errno
import io
import json
import shutil
import tarfile

import pytest

from rasa_toplex import load
from rasa_toplex.artifact import archive
from rasa_toplex.artifact.files import FORMAT_VERSION, MANIFEST, NETWORK
from rasa_toplex.artifact.folder import writing
from rasa_toplex.artifact.seen import were_seen
from rasa_toplex.errors import ModelError, OptionError
from tests import toy

HOME = "components/train_rasa_toplex.HermitTagger0"
TOKENIZER_CLASS = "rasa_toplex.artifact.contents.Tokenizer"


@pytest.fixture
def copy(hermit_folder, tmp_path):
    return shutil.copytree(hermit_folder, tmp_path / "model")


def edit_manifest(folder, **changes):
    manifest = folder / MANIFEST
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), **changes}))


def test_a_loaded_model_needs_its_folder_no_more(copy):
    model = load(copy)
    shutil.rmtree(copy)
    assert model.parse("hello").intent == "greet"


def test_a_newer_format_asks_for_an_upgrade(copy):
    edit_manifest(copy, format_version=FORMAT_VERSION + 1, label_space="of another shape")
    with pytest.raises(ModelError, match="Upgrade rasa-toplex"):
        load(copy)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / NETWORK).write_bytes(b"cut"), "network.onnx is changed"),
        (lambda folder: (folder / "lexicon.json").unlink(), "lexicon.json is missing"),
        (
            lambda folder: (folder / MANIFEST).write_text("{}"),
            "`format_version`",
        ),
        (lambda folder: (folder / MANIFEST).write_text("[1"), "damaged"),
        (lambda folder: edit_manifest(folder, intent_names={}), "damaged"),
        (lambda folder: (folder / MANIFEST).unlink(), "holds no model.json"),
        (shutil.rmtree, "There is no model"),
    ],
)
def test_damage_is_named(copy, damage, cause):
    damage(copy)
    with pytest.raises(ModelError, match=cause):
        load(copy)


def test_options_given_at_load_are_checked(hermit_folder):
    assert load(hermit_folder, threads=2).options.threads == 2
    with pytest.raises(OptionError, match="threads"):
        load(hermit_folder, threads=0)


def test_a_failed_write_leaves_the_old_model_and_nothing_else(copy):
    with pytest.raises(KeyboardInterrupt), writing(copy) as draft:
        (draft / NETWORK).write_text("half")
        raise KeyboardInterrupt
    assert list(copy.parent.iterdir()) == [copy]
    assert load(copy).parse("hello").intent == "greet"


def test_a_write_replaces_a_model_but_never_other_files(copy):
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match=r"notes\.txt"), writing(copy):
        pass
    (copy / "notes.txt").unlink()
    with writing(copy) as draft:
        (draft / "new").touch()
    assert [path.name for path in copy.iterdir()] == ["new"]


def test_an_archive_is_read_without_writing_outside_a_temporary_folder(hermit_folder, tmp_path):
    path, outside = tmp_path / "model.tar.gz", tmp_path / "outside"
    with tarfile.open(path, "w:gz") as packed:
        link = tarfile.TarInfo(f"{HOME}/{NETWORK}")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        packed.addfile(link)
        packed.addfile(tarfile.TarInfo(f"{HOME}/../../../..{outside}"), io.BytesIO())
        packed.add(hermit_folder, HOME)
    assert load(path).parse("hello").intent == "greet"
    assert load(tmp_path).parse("hello").intent == "greet"
    assert not outside.exists()


def test_wrong_archives_are_named(hermit_folder, tmp_path, monkeypatch):
    path = tmp_path / "model.tar.gz"
    with tarfile.open(path, "w:gz") as packed:
        packed.add(hermit_folder, "components/train_DIETClassifier5")
    with pytest.raises(ModelError, match="no HermitTagger or TopParser"):
        load(path)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(ModelError, match="damaged"):
        load(path)
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ModelError, match="unpacks to more than"):
        load(path)
    path.write_text("text")
    with pytest.raises(ModelError, match="neither a model folder nor"):
        load(path)


def test_the_digests_of_the_training_texts_may_be_deleted(copy):
    (copy / "seen.json").unlink()
    assert load(copy).parse("hello").intent == "greet"


@pytest.mark.parametrize("entities", [True, False])
def test_a_model_holds_no_example_and_no_annotated_value_in_clear(train_tiny, entities):
    corpus = toy.corpus()
    corpus.examples.append(toy.example("[IN:call_contact kindly phone [SL:contact Zebulon ] ]"))
    folder = train_tiny("hermit", corpus, epochs=1, entity_recognition=entities)
    stored = b"".join(path.read_bytes().lower() for path in folder.iterdir())
    assert b"zebulon" not in stored
    assert b"kindly phone" not in stored
    assert were_seen([*corpus.examples[-1:], toy.example("[IN:a new ]")], folder) == [True, False]


def test_the_digests_of_one_text_differ_between_assistants(hermit_folder, train_tiny):
    corpus = toy.corpus()
    del corpus.examples[0]
    one, other = (f / "seen.json" for f in (hermit_folder, train_tiny("hermit", corpus, epochs=1)))
    assert set(json.loads(one.read_text())).isdisjoint(json.loads(other.read_text()))


@pytest.mark.parametrize(
    ("broken", "library"),
    [("onnxruntime.InferenceSession", "onnxruntime"), (TOKENIZER_CLASS, "tokenizers")],
)
def test_a_library_at_fault_is_named(hermit_folder, monkeypatch, broken, library):
    monkeypatch.setattr(broken, None)
    with pytest.raises(ModelError, match=f"is whole, but {library} [0-9.]+ cannot open it"):
        load(hermit_folder)


def test_a_full_disk_is_not_called_damage(hermit_folder, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as packed:
        packed.add(hermit_folder, HOME)
    monkeypatch.setattr(shutil, "copyfileobj", full)
    with pytest.raises(ModelError, match="cannot be read: No space left"):
        load(tmp_path)


def test_writing_does_not_ask_pathlib_for_mounts_which_windows_refuses(copy, monkeypatch):
    monkeypatch.setattr(type(copy), "is_mount", None)
    with writing(copy) as draft:
        (draft / "new").touch()
    assert (copy / "new").exists()
