import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from tasks.model.sequence import MeshSequence
from tasks.runtime.digest import Digests, file_digest
from tasks.runtime.settings import RunnerKind
from tasks.runtime.store import Damaged, Miss, Store

KEY = "a" * 32
LARGE = np.arange(30_000.0).reshape(-1, 3)


@dataclass(frozen=True)
class Box:
    content: object


class Pair(NamedTuple):
    left: object
    right: object


def assert_same(one, other):
    assert type(one) is type(other)
    if isinstance(one, np.ndarray | np.generic):
        assert (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())
    elif isinstance(one, Box):
        assert_same(one.content, other.content)
    elif isinstance(one, tuple | list):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    else:
        assert repr(one) == repr(other)


values = st.recursive(
    st.one_of(
        st.none(),
        st.booleans(),
        st.integers(),
        st.floats(),
        st.complex_numbers(),
        st.text(),
        st.binary(),
        st.sampled_from([*RunnerKind, np.float32(0.1), np.int64(3), np.True_, range(2, 9), Path("a/b")]),
        arrays.arrays(
            st.sampled_from(["?", "u1", "i4", "i8", "f4", "f8", ">f4"]),
            arrays.array_shapes(min_dims=0, min_side=0),
        ),
        st.dictionaries(st.text() | st.integers(), st.integers()),
    ),
    lambda parts: st.one_of(
        st.lists(parts), st.lists(parts).map(tuple), st.builds(Box, parts), st.builds(Pair, parts, parts)
    ),
    max_leaves=8,
)


@given(values)
def test_a_value_comes_back_the_same_and_with_the_same_digest(tmp_path_factory, value):
    folder = tmp_path_factory.mktemp("store")
    assert_same(Store(folder).put(value), value)
    loaded = Store(folder).get(Digests().of(value))
    assert_same(loaded, value)
    assert Digests().of(loaded) == Digests().of(value)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_a_sparse_matrix_comes_back_canonical(tmp_path, kind):
    unsorted = kind(([1.0, 2.0, 3.0], [2, 0, 2], [0, 3, 3]), shape=(2, 4))
    loaded = Store(tmp_path).get(Store(tmp_path).keep(unsorted))
    assert type(loaded) is kind and loaded.has_canonical_format
    assert loaded.toarray().tolist() == [[2, 0, 4, 0], [0, 0, 0, 0]]


def test_digests_see_content_and_type_but_not_layout():
    assert Digests().of(np.asfortranarray(LARGE)) == Digests().of(LARGE)
    zeros = np.zeros(4, np.int32)
    unlike = [zeros, zeros.reshape(2, 2), zeros.view(np.float32), 0, 0.0, False, "0", None, (0,), [0], Box(0)]
    assert len({Digests().of(value) for value in unlike}) == len(unlike)


def test_a_new_array_at_an_old_address_is_hashed_anew():
    digests = Digests()
    assert len({digests.of(np.full(3, number)) for number in range(50)}) == 50


def test_a_file_digest_ignores_names_but_not_bytes_or_boundaries(tmp_path):
    for name, content in {"a": b"12", "b": b"3", "c": b"12", "d": b"1", "e": b"23"}.items():
        (tmp_path / name).write_bytes(content)
    ab, cb, de = (file_digest(tmp_path / name for name in names) for names in ("ab", "cb", "de"))
    assert ab == cb != de


def test_fresh_results_have_the_layout_of_cached_ones(tmp_path):
    assert Store(tmp_path).put(Box(LARGE.T)).content.flags.c_contiguous


def test_an_array_in_two_results_is_stored_and_loaded_once(tmp_path):
    one = Store(tmp_path).keep(MeshSequence(LARGE, np.zeros((1, 3), int)))
    other = Store(tmp_path).keep(Box(LARGE.copy()))
    store = Store(tmp_path)
    assert store.size() < 1.1 * LARGE.nbytes
    assert store.get(one).vertices is store.get(other).content


@given(suffix=st.sampled_from(["entry", "array"]), place=st.floats(0, 0.999), cut=st.booleans())
def test_any_damage_is_noticed_and_can_be_repaired(tmp_path_factory, suffix, place, cut):
    folder, value = tmp_path_factory.mktemp("store"), (LARGE, np.arange(20))
    key = Store(folder).keep(value)
    path = next(folder.glob(f"*.{suffix}"))
    content = bytearray(path.read_bytes())
    at = int(place * len(content))
    content[at] ^= 1
    path.write_bytes(content[:at] if cut else content)
    store = Store(folder)
    with pytest.raises(Damaged):
        store.get(key)
    store.put(value)
    assert_same(Store(folder).get(key), value)


def test_an_entry_under_another_name_is_damaged(tmp_path):
    (tmp_path / f"{Store(tmp_path).keep(1)}.entry").rename(tmp_path / f"{KEY}.entry")
    with pytest.raises(Damaged):
        Store(tmp_path).get(KEY)


@pytest.mark.parametrize("name", ["builtins:print", "this:s", "pathlib:Path"])
@pytest.mark.parametrize("tag", ["dataclass", "enum", "namedtuple"])
def test_loading_calls_and_imports_nothing_that_an_entry_names(tmp_path, capsys, tag, name):
    body = json.dumps([KEY, [tag, name, ["called"]]]).encode() + b"\n"
    (tmp_path / f"{KEY}.entry").write_bytes(xxhash.xxh3_128_digest(body) + body)
    with pytest.raises(Damaged):
        Store(tmp_path).get(KEY)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("value", [len, np.array([None]), {1}])
def test_what_would_need_pickle_is_refused(tmp_path, value):
    with pytest.raises(TypeError, match="cannot pass between tasks"):
        Store(tmp_path).put(value)


def test_pruning_drops_what_was_unused_longest_and_only_our_files(tmp_path):
    used, unused = Store(tmp_path).keep(LARGE), Store(tmp_path).keep(LARGE + 1)
    for name in ("thesis.array", KEY):
        (tmp_path / name).write_text("mine")
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    Store(tmp_path).get(used)
    Store(tmp_path).prune(1.5 * LARGE.nbytes)
    assert_same(Store(tmp_path).get(used), LARGE)
    with pytest.raises(Miss):
        Store(tmp_path).get(unused)
    Store(tmp_path).prune(0)
    assert {path.name for path in tmp_path.iterdir()} == {"thesis.array", KEY}
