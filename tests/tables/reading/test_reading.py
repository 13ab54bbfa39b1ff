"""Files as people save them give the same graph as clean ones."""

import gzip
import io
import random

import pandas as pd
import pytest

from gnnbook import read
from gnnbook.datasets.download import read_files

EDGES = "source,target,weight\n007,NA,0.5\nNA,1,2\n1,Zoë,1.25\nZoë,007,3\n"
EXPECTED = {("007", "NA"): 0.5, ("1", "NA"): 2, ("1", "Zoë"): 1.25, ("007", "Zoë"): 3}
BODY = EDGES.partition("\n")[2]


def edges_of(network):
    found = network.graph.to_networkx().edges(data="weight")
    return {tuple(sorted(pair, key=str)): weight for *pair, weight in found}


def workbook(**sheets):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as writer:
        for title, rows in sheets.items():
            pd.DataFrame(rows).to_excel(
                writer, sheet_name=title, header=False, index=False
            )
    return stream.getvalue()


ROWS = [["007", "NA", 0.5], ["NA", 1, 2], [1.0, "Zoë", 1.25], ["Zoë", "007", 3]]
HEADER = ["Source", "Target", "Weight"]
SAVED = {
    "clean": EDGES,
    **{
        encoding: EDGES.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
    },
    "CRLF": EDGES.replace("\n", "\r\n"),
    "CR": EDGES.replace("\n", "\r"),
    "no last line end": EDGES.rstrip(),
    "gzip": gzip.compress(EDGES.encode()),
    "tabs": EDGES.replace(",", "\t"),
    "spaces": EDGES.replace(",", "   ").replace("\n", " \n "),
    "decimal commas": EDGES.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "Excel's hint": "sep=;\n" + EDGES.replace(",", ";"),
    "no header": BODY,
    "unknown header": "giver,taker,weight\n" + BODY,
    "Chinese header": ("源节点,目标节点,权重\n" + BODY).encode("gb18030"),
    "comments": "# made by hand, in May\n" + EDGES + "% the end\n",
    "commented header": "# Nodes: 4\n# FromNodeId ToNodeId Weight\n"
    + BODY.replace(",", " "),
    "full-width commas": EDGES.replace(",", "，"),
    "comment after an edge": BODY.replace(",", " ").replace("2\n", "2 # checked\n"),
    "xlsx, other sheets": workbook(
        Cities=[["id", "x"], [1, 2]], Flights=[HEADER, *ROWS]
    ),
    "code fence": f"```csv\n{EDGES}```\n",
    "commented-out row": EDGES + "#1,007,9\n",
    "title": "Who helps whom,,\n,,\n" + EDGES,
    "title in two cells": "Source:,a survey\n" + EDGES,
    "title over spaces": "Helpers\n" + EDGES.replace(",", " "),
    "title, no header": "Who helps whom\n\n" + BODY,
    "empty rows": "\n" + EDGES.replace("\n", "\n\n,,\n"),
    "stray spaces": EDGES.replace(",", " ,\xa0"),
    "quoted": '"' + EDGES.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "empty columns": "," + EDGES.strip().replace("\n", ",\n,") + ",",
    "row numbers": "\n".join(f"{n or ''},{r}" for n, r in enumerate(EDGES.split())),
    "1.0": EDGES.replace("NA,1,", "NA,1.0,"),
    "decomposed letter": EDGES.replace("ë", "e\u0308", 1),
    "totals": EDGES + "Total,,6.75\n",
    "an unnamed last column": EDGES.replace("\n", ",x\n").replace("t,x", "t,"),
    "pasted twice": EDGES + EDGES,
    "columns turned": "\n".join(",".join(r.split(",")[::-1]) for r in EDGES.split()),
    "xlsx": workbook(Sheet1=[], Sheet2=[["Title", "", ""], [""] * 3, HEADER, *ROWS]),
    "xlsx, no header": workbook(Sheet1=ROWS),
    "xlsx, two tables": workbook(Nodes=[["id", "x"], [1, 2]], Edges=[HEADER, *ROWS]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_graph(file, content):
    assert edges_of(read(file(content))) == EXPECTED


def test_a_nul_after_a_cell(file):
    assert edges_of(read(file(EDGES.replace("2\n", "2\0\n")))) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["张三", "李四"]),
        ("gbk", ["a", "王"]),
        ("gbk", ["用户A", "朱镕基"]),
        ("gbk", ["卡尔·马克思", "恩格斯"]),  # GB2312 has another dot for these bytes
        ("cp1252", ["Müller", "Jörg"]),
        ("cp1252", ["Hélène", "Ann"]),
        ("utf-16-le", ["张三", "上"]),
    ],
)
def test_a_few_names_settle_the_encoding(file, encoding, names):
    text = "source,target\n" + "1,2\n" * 300 + ",".join(names) + "\n"
    assert set(read(file(text, encoding=encoding)).graph.nodes) == {"1", "2", *names}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "cell", ["Oslo {}°C", "{}µm", "£{}", "±{}°", "João{}", "x?charset=cp1252&é{}"]
)
def test_signs_and_accents_are_not_taken_for_chinese(file, encoding, cell):
    names = [cell.format(n) for n in range(20)]
    text = "source,target\n" + "".join(f"a,{name}\n" for name in names)
    assert set(read(file(text, encoding=encoding)).graph.nodes) == {"a", *names}


@pytest.mark.parametrize("name", ["张三", "Hélène"])
@pytest.mark.parametrize("damage", ["a,张".encode()[:-1], "a,José\n".encode("cp1252")])
def test_damaged_utf_8_is_not_taken_for_another_encoding(file, name, damage):
    text = "source,target\n" + "".join(f"{n},{name}\n" for n in range(3))
    with pytest.raises(ValueError, match="cannot be read as utf_8"):
        read(file(text.encode() + damage))


def test_a_wrong_encoding_can_be_seen_and_mended(file):
    """A single accented row could be GBK too."""
    path = file(
        "source,target\n" + "1,2\n" * 300 + "Conceição,O’Neil\n", encoding="cp1252"
    )
    guessed = read(path)
    [name] = (node for node in guessed.graph.nodes if node.startswith("Con"))
    assert f"if {name!r} looks wrong, pass --edges-encoding" in repr(guessed)
    assert "Conceição" in read(path, edges_encoding="cp1252").graph.nodes
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(ValueError, match=f"cannot be read as {wrong}"):
            read(path, edges_encoding=wrong)


@pytest.mark.parametrize(
    ("text", "edges", "skipped"),
    [
        ('from,to,note\na,b,"Nice\n#tag"\nb,c,ok\nc,d,"Thanks"\n', 3, "1 continued"),
        ('from,to,note\na,b,"Nice\n# tag"\nb,c,ok\n', 2, "1 continued"),
        ('from,to\n"#1 Hit",a\n"% Fat",b\n', 2, ""),
        ("from,to\n#71,a\n#72,b\nX9,a\n", 3, ""),
        ("from,to\n" + "a,b\n" * 900 + "#tag,b\n", 2, ""),
        (
            '# the,"best\nfrom,to\na,b\n\n#a,c\nfrom,to\n',
            1,
            "2 comment, 1 empty, 1 rep",
        ),
        ("Friends\n1 2\n#9 10\n2 3\n", 2, "1 comment, 1 title"),
        ("#Les Miserables\nal bo\nbo cy\n", 2, "1 comment"),
    ],
)
def test_every_line_is_accounted_for(file, text, edges, skipped):
    network = read(file(text))
    counts = network.counts
    assert counts["edges"] == edges and f"skipped: {skipped}" * bool(skipped) in repr(
        network
    )
    header = "no header" not in repr(network)
    assert edges + counts["duplicates"] + counts["skipped"] + header == text.count("\n")


def test_rows_numbers_that_could_be_ids_need_the_flag(file):
    path = file("user film\n1 2 10\n2 3 11\n3 1 12\n")
    with pytest.raises(ValueError, match="starts with its name, pass --edges-header 1"):
        read(path)
    assert read(path, edges_header=1).counts["nodes"] == 6


def test_the_comment_mark_can_be_named(file):
    path = file("from,to\na,b\n#c,d\n! b,e\n")
    assert "'#c' read as data" in repr(read(path))
    assert read(path, edges_comment="#").graph.nodes == ("! b", "a", "b", "e")
    assert read(path, edges_comment="!").graph.nodes == ("#c", "a", "b", "d")
    assert read(file("from,to\n# a,b\n"), edges_comment="none").graph.nodes == (
        "# a",
        "b",
    )


def test_a_formula_without_a_result_is_refused(file):
    with pytest.raises(ValueError, match="cell C2: the formula has no stored result"):
        read(file(workbook(a=[HEADER, [1, 2, "=A2+B2"]])))


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("#python,#ai\n#ai,#maths\n", ("#ai", "#maths", "#python")),
        ("#ai,ann\ncy,ann\n#ai,cy\n", ("#ai", "ann", "cy")),
        (",0,1\n0,a,b\n1,b,c\n", ("a", "b", "c")),
        ("source,target\na,b\nTotal,a\n", ("Total", "a", "b")),
        ("from,to,weight\na,b,1\nb,c,2\nTotal,a,3\n", ("Total", "a", "b", "c")),
        ("from,to,weight\na,b,1\nTotal,Sum,5\n", ("Sum", "Total", "a", "b")),
        ("Total,x,0\n", ("Total", "x")),
        ("n1,n2\nn3,n4\n", ("n1", "n2", "n3", "n4")),
        ("trip_id,from_stop,to_stop\n7,a,b\n", ("a", "b")),
        ("year,origin,destination\n1999,a,b\n", ("a", "b")),
        ("edge_id,user,friend\n1,a,b\n2,a,c\n", ("a", "b", "c")),
        ("Ann Lee,Bo Chan\nBo Chan,Cy Roy\n", ("Ann Lee", "Bo Chan", "Cy Roy")),
        ('from,to\n"Lee, Ann","two\nlines"\n', ("Lee, Ann", "two\nlines")),
        ("source,target\n1.1,1.10\n1.10,7\n7,07\n", ("7", "07", "1.1", "1.10")),
        ("x,1\n1,2\n2,3\n", ("1", "2", "3", "x")),
        (
            "9007199254740993,9007199254740992\n",
            ("9007199254740992", "9007199254740993"),
        ),
    ],
)
def test_ids_are_text(file, text, nodes):
    assert read(file(text)).graph.nodes == nodes


@pytest.mark.parametrize("length", [7, 8, 15, 16, 21, 22, 23, 24, 100])
def test_long_ids_are_told_apart_by_either_end(file, length):
    ids = [
        "a" + "x" * length,
        "b" + "x" * length,
        "x" * length + "é",
        "x" * length + "è",
    ]
    text = "source,target\n" + "".join(f"{node},1\n" for node in ids)
    assert set(read(file(text)).graph.nodes) == {"1", *ids}


@pytest.mark.parametrize("separator", ", \t")
def test_the_fast_way_to_cells_agrees_with_the_csv_module(file, separator):
    """A pair of quotes anywhere takes the file the other way."""
    draw = random.Random(0).choice
    ids = ["a", "NA", "nan", "007", "7", "é", "张三", "x" * 8, "x" * 9, "x" * 16 + "y"]
    rows = [[draw(ids), draw(ids), *["z"] * draw([0, 1])] for _ in range(60)]
    text = "\n".join(separator.join(row) + draw(["", "\n"]) for row in rows)
    head = separator.join(["from", "to", "note"]) + "\n"
    fast, slow = (read(file(h + text)) for h in (head, head.replace("to", '"to"')))
    assert edges_of(fast) == edges_of(slow) == {tuple(sorted(r[:2])): 1 for r in rows}
    assert fast.counts == slow.counts


def test_an_unlabelled_first_node_is_no_title(file):
    network = read(file("a,b\nb,c\n"), file("a,\nb,x\nc,x\n", "nodes.csv"))
    assert network.table["2"].to_dict() == {"a": "", "b": "x", "c": "x"}


@pytest.mark.parametrize(
    ("content", "flag", "option", "expected"),
    [
        ("al,bo\ncy,di\n", "--edges-header", 0, {("al", "bo"): 1, ("cy", "di"): 1}),
        ("al,bo\ncy,di\n", "--edges-header", 1, {("cy", "di"): 1}),
        ("a,b;c\nc;a,b\n", "--edges-separator", ";", {("a,b", "c"): 1}),
        ("u\tv\tw\n1\t2\t1,250\n", "--edges-decimal", "comma", {("1", "2"): 1.25}),
        ("u\tv\tw\n1\t2\t1,250\n", "--edges-decimal", "point", {("1", "2"): 1250}),
        ("1,2,3\n2,1,4\n", "--combine", "sum", {("1", "2"): 7}),
        (workbook(a=[[1, 2]], b=[[3, 4]]), "--edges-sheet", "b", {("3", "4"): 1}),
    ],
    ids=lambda value: value if str(value).startswith("--") else "",
)
def test_an_ambiguous_file_names_its_flag(file, content, flag, option, expected):
    with pytest.raises(ValueError, match=flag):
        read(file(content))
    options = {flag[2:].replace("-", "_"): option}
    assert edges_of(read(file(content), **options)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("# nothing\n", "is empty"),
        ("source,target\n", "lists no edge"),
        ("source,target\na,\\N\n", "lists no edge that has both"),
        ("1\n2\n3\n", "only one column"),
        ("source,target\n1,2\n\n3,\n", "line 4, column 'target': the id is missing"),
        ("source,target\n1,2\n3,4,5\n", "line 3 has more cells"),
        ("source,target\n1,2,7\n2,3,9\n3,4,8\n", "line 2 has more cells"),
        ("# a\nsource,target\n" + "1,2\n" * 900 + "3,4,5\n", "line 903 has more cells"),
        ('source,target\n1,2\n"3,4\n5,6\n', "line 3: a quotation mark"),
        ("u,v,w\n1,2,3\n2,3,lots\n", "line 3, column 'w': 'lots' is not a finite"),
        ("u,v,w\n1,2,inf\n", "line 2, column 'w': 'inf' is not a finite"),
        ("u,v,w\n1,2,3\n2,3,\n", "line 3, column 'w': the weight is missing"),
        ("| from | to |\n|---|---|\n| a | b |\n", "Markdown"),
        ('node,friends\n1,"2,3"\n2,"1,3"\n3,1\n', "look like lists"),
        ("source,target\nal,bo;cy\nbo,al\n", "look like lists"),
        ("0.25,1.5\n0.75,2.5\n", "look like fractions"),
        ("0,1,2,3,4\n1,2,3,4,0\n", "one edge per column"),
        ("%%MatrixMarket matrix\n3 3 1\n2 1 0.5\n", "Matrix Market"),
        ("<!DOCTYPE html>\n<html></html>", "looks like HTML"),
        (b"\x00\x01\x02\x03\x04", "not a text file"),
        (EDGES.encode("utf-16")[:-1], "damaged. Name its encoding with --edges-enc"),
        (gzip.compress(EDGES.encode())[:30], "cut off or damaged"),
        (workbook(a=ROWS)[:500], "cut off or damaged"),
        ("version https://git-lfs.example/spec/v1\nsize 7\n", "Git LFS pointer"),
        ('Creator "x"\nVersion 1\ngraph\n[\n', "GML. Pass --edges-format gml"),
        ("% a\n*Vertices 2\n*Edges\n1 2\n", "Pajek. Pass --edges-format pajek"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_bad_files_name_the_place_and_the_cause(file, content, message):
    with pytest.raises(ValueError, match=f"edges.csv.*{message}"):
        read(file(content))


def test_size_limits_hold_for_packed_files_too(file, monkeypatch):
    monkeypatch.setattr("gnnbook.tables.reading.files.MOST_TEXT_BYTES", 1000)
    for content in (b"1,2\n" * 300, gzip.compress(b"1,2\n" * 300)):
        with pytest.raises(ValueError, match="which is the limit"):
            read(file(content))
    monkeypatch.setattr("gnnbook.tables.reading.table.MOST_CELLS", 100)
    monkeypatch.setattr("gnnbook.tables.reading.delimited.Rows", None)  # never built
    with pytest.raises(ValueError, match="but the limits are"):
        read(file("1,2\n" * 60))


@pytest.mark.needs_data("wisconsin")
def test_the_wisconsin_tables(file):
    files = read_files("wisconsin")
    network = read(*(file(files[name], name) for name in sorted(files)))
    assert [network.counts[k] for k in ("nodes", "edges", "self_loops")] == [
        251,
        450,
        16,
    ]
