"""Numbers as spreadsheets show them."""

import pytest

from gnnbook import read


def weights(file, separator, cells, **options):
    rows = [f'0{separator}{n}{separator}"{cell}"' for n, cell in enumerate(cells, 1)]
    text = "\n".join([separator.join(["from", "to", "weight"]), *rows])
    return read(file(text), **options).graph.to_dense()[0, 1:].tolist()


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (";", ["1 200,25", "2\u202f074,5"], [1200.25, 2074.5]),
        (";", ["5,25 €", "-1.000,50\xa0€", "€ 3"], [5.25, -1000.5, 3]),
        (";", ["1.022", "1.234.567"], [1022, 1234567]),
        (";", ["1.022", "0.5"], [1.022, 0.5]),
        (";", ["1,022", "12,5 %"], [1.022, 0.125]),
        (";", ["CHF 1'200.50", "7 EUR"], [1200.5, 7]),
        (
            ",",
            ["-$8.55", "$-2", "($1,250.00)", "$(3)", "4-"],
            [-8.55, -2, -1250, -3, -4],
        ),
        (",", ["1,022", "−5%", "US$3"], [1022, -0.05, 3]),
        (",", ["1.022", "2.500"], [1.022, 2.5]),
        (",", ["1,20,000", "12,34,56,789"], [120000, 123456789]),
        (" ", ["1.022", "12"], [1.022, 12]),
    ],
)
def test_amounts(file, separator, cells, values):
    assert weights(file, separator, cells) == pytest.approx(values)


@pytest.mark.parametrize(
    ("separator", "cells"),
    [(";", ["1.022"]), ("\t", ["1.022"]), (",", ["€ 1.022"]), (",", ["1.022", "985"])],
)
def test_a_mark_that_could_be_either_names_its_flag(file, separator, cells):
    with pytest.raises(ValueError, match=r"(?s)1\.022.*'weight'.*--edges-decimal"):
        weights(file, separator, cells)
    assert weights(file, separator, cells, edges_decimal="comma")[0] == 1022
    assert weights(file, separator, cells, edges_decimal="point")[0] == pytest.approx(
        1.022
    )


@pytest.mark.parametrize("cell", ["(5", "--5", "5 kg", "1-2", "$"])
def test_other_text_is_no_amount(file, cell):
    with pytest.raises(ValueError, match="is not a finite number"):
        weights(file, ",", [cell])
