from hypothesis import given
from hypothesis import strategies as st

from judge.files import to_plain


@given(
    st.lists(st.text("0123456789 Kя", min_size=1, max_size=9), min_size=1, max_size=5),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_every_way_to_save_a_file_reads_the_same(lines, encoding, newline):
    assert to_plain(newline.join(lines).encode(encoding)) == ("\n".join(lines) + "\n").encode()
