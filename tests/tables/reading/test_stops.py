"""Where two readings remain, a flag that the stop offers reads the file rightly."""

import json

import numpy as np
import pytest
from commands import offered, succeeds


def csv(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


RING = [(101 + n, 101 + (n + 1) % 12) for n in range(12)]
CORRELATIONS = np.corrcoef(np.random.default_rng(0).random((8, 20))).round(3)
TAGGED = [(*pair, "reply", *["#oak"] * (n % 3)) for n, pair in enumerate(RING)]
ROADS = (
    "<NODES> 12\n<OLD>~\tTail\tHead\tLanes\n<END>\n\n~\tinit_node\tterm_node\tlanes\n"
)
STEPS = "step,next\nIn,Shop\nShop,Pay\nStart page,End page\nPay,In\n"
JOBS = "who,firm,start_year,end_year\nAl,X,2001,2005\nBo,X,2003,2009\nAl,Y,2005,2010\n"

# The file, which of the offers is right, and the nodes and edges that it then has.
FILES = {
    "unknown words": (STEPS, 0, 5, 4),
    "words that are data": ("al,bo\ncy,di\n", 1, 4, 2),
    "a title as wide as the table": ("Who knows\nfrom to\na b\nb c\n", 1, 3, 2),
    "a block of remarks": (ROADS + csv([("", *p, 2) for p in RING], "\t"), 1, 12, 12),
    "a line of counts": (csv([(12, 12), *RING], "\t"), 0, 12, 12),
    "counts over weights": (csv([(12, 12), *((*p, 0.5) for p in RING)]), 0, 12, 12),
    "years": (JOBS, 0, 4, 3),
    "dates": ("Start day,End day,Pick,Drop\n2020-01-01 8:00,2020-01-02,a,b\n", 0, 2, 1),
    "a row's own id": ("deal,payer,payee\nd1,a,b\nd2,b,c\nd3,c,a\n", 0, 3, 3),
    "a database's key": ("id,fan_id,idol_id\n1,2,3\n2,3,1\n3,2,1\n4,2,4\n", 0, 4, 4),
    "a source that is no node": ("drug,target,source\nd,p,lab\ne,q,lab\n", 0, 4, 2),
    "ends far to the right": ("on,cup,won,lost\n1/5/20,X,a,b\n2/5/20,Y,b,a\n", 0, 2, 1),
    "the numbers that pandas gives": ("0,1\nal,bo\nbo,cy\n", 0, 3, 2),
    "tabs and spaces": ("1\t2 1 50\n2\t3 1 60\n", 1, 3, 2),
    "a kind in front": ("kind,buyer,shop,w\nsale,a,x,1\nsale,b,y,2\n", 0, 4, 2),
    "a letter in front": ("c road\np sp 3 2\na 1 2 5\na 2 3 7\n", 0, 3, 2),
    "relations": ("a binds p\na binds q\nb blocks r\nb binds s\n", 0, 6, 4),
    "arrows": ("a -> b\nb -> c\n", 0, 3, 2),
    "relations and neighbours": ("a pp b c\nb pp d\nc pp d\n", 0, 4, 4),
    "tags after the ends": (csv(TAGGED, "\t"), 0, 12, 12),
    "lists": ("0 1 4 7\n1 2 5\n2 3 6 8 9\n", 0, 10, 9),
    "lists of two lengths": ("1 2 3\n2 1\n3 1\n", 0, 3, 2),
    "lists of one length": (csv(np.add.outer(range(9), range(4)) % 9), 0, 9, 27),
    "a matrix": ("0,1,1\n1,0,0\n1,0,0\n", 0, 3, 2),
    "a matrix with crosses": (",a,b\na,,x\nb,x,\n", 0, 2, 1),
    "a matrix, named rows": ("a,0,2,0\nb,2,0,3\nc,0,3,0\n", 0, 3, 2),
    "a matrix, named columns": (csv(["abcdefgh", *CORRELATIONS]), 0, 8, 28),
    "a matrix of two kinds": (",p,q\na,1,0\nb,1,1\nc,0,1\nd,1,\n", 0, 6, 5),
    "no banner.mtx": (csv([("% made up",), (12, 12, 12), *RING], " "), 0, 12, 12),
}


@pytest.mark.parametrize("name", FILES)
def test_the_offered_flag_reads_the_file(file, name):
    text, right, *expected = FILES[name]
    command = ["info", "--json", "--edges", file(text, name)]
    found = json.loads(succeeds(*command, *offered(*command)[right]))
    assert [found["nodes"], found["edges"]] == expected


@pytest.mark.parametrize("first", [1082040961, 1999, 20200101])
def test_times_do_not_become_weights_unasked(file, first):
    command = ["info", "--edges", file(csv([(1, 2, first), (3, 4, first + 9)], " "))]
    weighted, plain = (succeeds(*command, *flags) for flags in offered(*command))
    assert "weights in '3'" in weighted and "no weights" in plain


def test_ends_that_the_nodes_do_not_list(file):
    edges = file("town,buyer,shop,w\nRome,a,x,1\nOslo,b,y,2\n")
    command = ["info", "--edges", edges, "--nodes", file("id\na\nb\nx\ny\n", "n.csv")]
    assert "between 'buyer' and 'shop'" in succeeds(*command, *offered(*command)[0])


def test_a_flag_needs_no_quotes(file):
    command = ["info", "--edges", file("on,who's here,and $who\n1/5/20,a,b\n")]
    assert offered(*command)[0] == ["--source", "2", "--target", "3"]
