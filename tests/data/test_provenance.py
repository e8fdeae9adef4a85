import hashlib

import pytest

from factorzoo.data.files import tables

TEXT = "date,a\n2020-01,0.01\n2020-02,-0.02\n"


@pytest.fixture
def large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BYTES_HASHED_AT_ONCE", 10)
    (tmp_path / "zoo.csv").write_text(TEXT)
    return tmp_path / "zoo.csv"


def test_a_late_hash_is_the_files_and_is_kept(large_file):
    record = tables.open_table(large_file).provenance()
    assert record.sha256 == hashlib.sha256(large_file.read_bytes()).hexdigest()
    large_file.unlink()
    assert len(record.sha256) == 64


@pytest.mark.parametrize("change", [lambda path: path.write_text(TEXT * 2), lambda p: p.unlink()])
def test_other_contents_are_never_hashed_in_its_place(large_file, change):
    record = tables.open_table(large_file).provenance()
    change(large_file)
    assert record.sha256 is None
