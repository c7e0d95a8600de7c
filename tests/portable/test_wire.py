import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from graders.portable import wire
from graders.portable.plain import TOO_LARGE, Opaque, to_plain

scalars = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text()
any_array = arrays(st.sampled_from(["f8", "i8", "?"]), array_shapes(min_dims=0, min_side=0))
values = st.recursive(
    scalars | any_array,
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)
words = ["type", "dict", "items", "array", "dtype", "float64", "shape", "data", "table", "series"]
words += ["names", "columns", "labels", "values", "drawing", "panels", "float", "text", "opaque"]
almost_wire = st.recursive(
    st.none() | st.integers() | st.sampled_from([*words, "", "AAAAAAAAAAA="]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(
            lambda kind, rest: {**rest, "type": kind},
            st.sampled_from(["dict", "array", "table", "series", "drawing", "float", "opaque"]),
            st.dictionaries(st.sampled_from(words), inner),
        )
    ),
    max_leaves=12,
)


@given(values)
def test_plain_data_crosses_exactly(value):
    np.testing.assert_equal(wire.loads(wire.dumps(value)), value)


@given(st.binary() | almost_wire.map(lambda node: json.dumps(node).encode()))
def test_anything_else_is_refused_or_is_plain(data):
    try:
        value = wire.loads(data)
    except wire.WireError:
        return
    assert wire.dumps(wire.loads(wire.dumps(value))) == wire.dumps(value)


def test_a_table_keeps_its_names_types_and_labels():
    table = pd.DataFrame({"day": ["Sat", "Sun"], "n": [1, 2], "tip": [0.5, np.nan]})
    for sent in (table, table.set_index("day")):
        pd.testing.assert_frame_equal(wire.loads(wire.dumps(to_plain(sent))), sent)


@pytest.mark.parametrize(
    "data",
    [b"[" * 100_000, b'{"type":"array","dtype":"float64","shape":[1000000000,0],"data":""}'],
)
def test_cheap_messages_with_a_high_cost_are_refused(data):
    with pytest.raises(wire.WireError):
        wire.loads(data)


def test_a_value_that_repeats_or_contains_itself_is_cut_off():
    loop = []
    loop.append(loop)
    assert "nested too deeply" in repr(to_plain(loop))
    assert to_plain([np.zeros(1000)] * 3000) == TOO_LARGE
    assert to_plain(x for x in ()) == Opaque("a generator")
