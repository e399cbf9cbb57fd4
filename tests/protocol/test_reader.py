"""The reader, the built-in checkers and the random source."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge import Random, Reader, WrongAnswer
from judge.protocol.checkers import Comparison
from judge.protocol.rejections import InvalidData


def test_tokens_and_lines_may_be_mixed():
    reader = Reader("3 -4\r\n\n  1e-3\tYES 0110 the  rest \n\nnext line\n \n")
    assert reader.ints(2) == [3, -4]
    assert (reader.float(0, 1), reader.word("YES", "NO")) == (0.001, "YES")
    assert reader.word(chars="01", length=4) == "0110"
    assert not reader.at_end()
    assert (reader.line(), reader.line(), reader.at_end()) == ("the  rest", "next line", True)


@pytest.mark.parametrize("token", ["+5", "05", "-0", "1_0", "٣", "1.0", "1e3", "-", "9" * 5000])
@pytest.mark.parametrize("before", [0, 20])  # a long list takes a faster path
def test_an_integer_is_strict(token, before):
    with pytest.raises(InvalidData, match=rf"a\[{before + 1}\] must be an integer"):
        Reader("1 " * before + token).ints(before + 1, name="a")


@pytest.mark.parametrize("token", ["nan", "inf", "-Infinity", "1e999", "1_0", "0x1p3", "1,5", "."])
def test_a_float_is_finite_and_decimal(token):
    with pytest.raises(InvalidData, match="must be a finite number"):
        Reader(token).float()


@pytest.mark.parametrize(
    ("text", "read", "message"),
    [
        ("\n7", lambda r: r.int(1, 5, "n"), "line 2: n must be in 1..5, got 7"),
        ("0", lambda r: r.int(1), "line 1: the value must be at least 1, got 0"),
        ("2.5", lambda r: r.float(high=2), "line 1: the value must be at most 2, got 2.5"),
        ("1 " * 20 + "3", lambda r: r.ints(21, 0, 2, "a"), "line 1: a[21] must be in 0..2, got 3"),
        ("1", lambda r: r.ints(2), "line 1: expected value 2 of 2, but the file ends"),
        ("c", lambda r: r.word("a", "b"), 'line 1: the word must be "a" or "b", got "c"'),
        ("021", lambda r: r.word(chars="01", name="s"), 'hold the characters "01", got "2"'),
        ("abc", lambda r: r.word(length=(1, 2)), "the length of the word must be in 1..2, got 3"),
        (b"\xff", lambda r: r.word(), 'must be UTF-8 text, got "\\xff"'),
        ("1\n2", lambda r: (r.int(), r.end()), 'line 2: expected nothing more, got "2"'),
    ],
)
def test_a_fault_names_the_place_the_demand_and_the_value(text, read, message):
    with pytest.raises(InvalidData) as caught:
        read(Reader(text))
    assert str(caught.value).endswith(message)


@given(st.lists(st.tuples(st.integers(), st.sampled_from([" "] * 9 + ["\t", "\n", " \r\n\n"]))))
def test_any_white_space_separates_integers(items):
    reader = Reader("".join(f"{value}{gap}" for value, gap in items))
    assert reader.ints(len(items)) == [value for value, _ in items]
    assert reader.at_end()


TOKENS, LINES = Comparison(), Comparison(lines=True)
ABSOLUTE, RELATIVE = Comparison(absolute_error=0.01), Comparison(relative_error=0.01)


@pytest.mark.parametrize(
    ("comparison", "output", "answer", "reason"),
    [
        (TOKENS, "1\r\n\n 2", "1 2\n", None),
        (TOKENS, "1.0", "1", "wrong-answer"),
        (TOKENS, "yes", "YES", "wrong-answer"),
        (TOKENS, "1", "1 2", "early-exit"),
        (TOKENS, "1 2", "1", "extra-output"),
        (Comparison(ignore_case=True), "yes", "YES", None),
        (LINES, "a b \r\nc\n\n", "a b\nc", None),
        (LINES, "a  b", "a b", "wrong-answer"),
        (LINES, "a\nb", "a b", "wrong-answer"),
        (LINES, "a", "a\nb", "early-exit"),
        (Comparison(lines=True, ignore_case=True), "A b", "a B", None),
        (ABSOLUTE, "1.01 x", "1 x", None),
        (ABSOLUTE, "1.0101", "1", "wrong-answer"),
        (ABSOLUTE, "1005", "1000", "wrong-answer"),
        (RELATIVE, "-1.005e3", "-1000", None),
        (RELATIVE, "0.001", "0", "wrong-answer"),
        (Comparison(absolute_error=0.01, relative_error=0.01), "0.001 1005", "0 1000", None),
        (ABSOLUTE, "nan", "1", "wrong-answer"),
        (RELATIVE, "inf", "1e308", "wrong-answer"),
        (RELATIVE, "1e999", "1e308", "wrong-answer"),
        (RELATIVE, "1", "inf", "wrong-answer"),
        (RELATIVE, "1", "nan", "wrong-answer"),
        (RELATIVE, "-inf", "inf", "wrong-answer"),
        (RELATIVE, "inf  nan", "inf nan", None),
    ],
)
def test_the_built_in_checkers(comparison, output, answer, reason):
    try:
        comparison.check(output.encode(), answer.encode())
    except WrongAnswer as error:
        assert error.reason == reason
    else:
        assert reason is None


def test_a_difference_names_its_line_and_token():
    with pytest.raises(WrongAnswer, match='line 2, token 3: expected "5", got "6"'):
        TOKENS.check(b"1 2\n3 4 6\n", b"1 2 3 4 5")


def test_a_seed_draws_the_same_in_every_release():
    rng = Random("seed")
    drawn = rng.ints(4, -9, 9), rng.permutation(5), rng.sample(range(99), 2), rng.word(5, "ab")
    assert (*drawn, round(rng.float(), 6)) == (
        [4, 1, 7, -2],
        [3, 1, 2, 5, 4],
        [92, 90],
        "babbb",
        0.771749,
    )


@pytest.mark.parametrize(("low", "high"), [(2, 5), (0, 0), (-3, 2), (-3, 0), (-5, -2)])
def test_int_reaches_all_of_its_range_and_no_more(low, high):
    assert set(Random(1).ints(200, low, high)) == set(range(low, high + 1))


@given(st.integers(), st.integers(0, 12), st.integers(0, 3))
def test_a_sample_has_no_repeats(seed, count, spare):
    taken = Random(seed).sample(range(count + spare), count)
    assert len(set(taken)) == count and set(taken) <= set(range(count + spare))
