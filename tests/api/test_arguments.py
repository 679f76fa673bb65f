import pytest

import lpe


@pytest.mark.parametrize(
    "text", ["p(X) :- q(X).", "p(a).", "p.\n" * 500], ids=["rule", "fact", "long"]
)
def test_text_in_place_of_a_path_is_pointed_out(text):
    with pytest.raises(lpe.LpeError, match="parse_program"):
        lpe.specialize(text, "p(X)")
