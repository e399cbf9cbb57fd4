import pytest

from judge.protocol.rejections import InvalidData
from judge.protocol.validation import validate


def a_list(test, group):
    n = test.int()
    test.end_line()
    test.ints(n)
    test.end_line()


def complaint(function, text, **options):
    try:
        validate(function, text.encode(), "", {}, **options)
    except InvalidData as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    ("text", "message", "is_layout"),
    [
        ("2\n1 2\n", "", False),
        ("0\n\n", "", False),
        ("0\n", "line 2: expected an empty line, got the end of the file", True),
        ("0\n \n", 'line 2: expected an empty line, got " "', True),
        (" 2\n1 2\n", "line 1: column 1: a space that does not belong there", True),
        ("2\n1  2\n", "line 2: column 3: a space that does not belong there", True),
        ("2\n1 2 \n", "line 2: column 4: a space that does not belong there", True),
        ("2\n1\t2\n", 'line 2: column 2: "\\t" that does not belong there', True),
        ("2\r\n1 2\n", 'line 1: column 2: "\\r" that does not belong there', True),
        ("2\n1 2", "line 2: the line has no line feed", True),
        ("\n2\n1 2\n", "line 1: a blank line", True),
        ("2\n\n1 2\n", "line 2: a blank line", True),
        ("2\n1\n2\n", "line 2: the line ends too early", True),
        ("2\n1 2\n\n", "line 3: a blank line at the end of the file", True),
        ("2 1 2\n", 'line 1: expected the line to end, got "1"', False),
        ("2\n1 2\n3\n", 'line 3: expected nothing more, got "3"', False),
    ],
)
def test_exact_layout(text, message, is_layout):
    assert complaint(a_list, text) == message
    assert complaint(a_list, text, exact=False) == ("" if is_layout else message)


def test_a_validator_that_never_ends_a_line_takes_any_layout():
    assert complaint(lambda test, group: test.ints(2) and None, " 1\n\n2 \n\n") == ""


def test_lines_up_to_the_end_and_a_last_one_that_is_not_ended():
    def lines(test, group):
        while not test.at_end():
            test.int()
            test.end_line()

    def forgetful(test, group):
        test.int()
        test.end_line()
        test.int()

    for function in lines, forgetful:
        assert complaint(function, "1\n2\n") == ""
        assert complaint(function, "1\n2 \n").startswith("line 2: column 2")
        assert complaint(function, "1\n2\n\n").startswith("line 3: a blank line")
