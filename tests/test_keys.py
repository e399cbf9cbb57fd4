from hypothesis import given
from hypothesis import strategies as st

from judge.keys import Content, key

INPUTS = st.recursive(
    st.binary(max_size=3) | st.text("ab[1:", max_size=3) | st.integers(0, 3) | st.none(),
    lambda inner: st.lists(inner, max_size=3),
)


@given(INPUTS, INPUTS)
def test_keys_are_equal_just_when_their_inputs_are(one, other):
    assert (key(one) == key(other)) == (one == other)


def test_a_folder_counts_by_its_names_and_bytes_wherever_it_lies(here):
    for folder, name, text in ("axx", "bxx", "cyx", "dxy"):
        here.write(f"{folder}/inner/{name}", text)
    a, b, c, d = (key(Content(here.path / folder)) for folder in "abcd")
    assert a == b and len({a, c, d}) == 3
