import csv
import io
import random
import subprocess
import sys
import warnings

import pyarrow as pa
import pytest
from public_data import public_file

import lexmill as lm
from lexmill.corpus.blocks import Block

TEXTS = ["Hello, you", 'Say "hi"\nagain', "a;b"]
BODY = '1,"Hello, you",x\n2,"Say ""hi""\nagain",y\n3,a;b,z\n'
CLEAN = "id,text,label\n" + BODY


def table(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


ROWS = list(csv.reader(io.StringIO(CLEAN)))
VARIANTS = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "semicolons": table(ROWS, delimiter=";"),
    "tabs": table(ROWS, delimiter="\t"),
    "bars": table(ROWS, delimiter="|"),
    "all quoted": table(ROWS, quoting=csv.QUOTE_ALL),
    "old Mac": table(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "header case and spaces": " ID, Text\xa0,LABEL \n" + BODY,
    "title": "My export\n" + CLEAN,
    "title like the field": "Text\n" + CLEAN,
    "padded title": "Reviews,,\n,,\n" + CLEAN,
    "details": "Report,Reviews\nExported,2024-05-01\n\n" + CLEAN,
    "title with semicolons": "Reviews, May\n\n" + table(ROWS, delimiter=";"),
    "separator line": "sep=;\n" + table(ROWS, delimiter=";"),
    "empty rows": "\n" + CLEAN.replace("x\n", 'x\n\n  \n,,\n"","",""\n') + ",,\n\n",
    "trailing separators": table([*row, ""] for row in ROWS),
    "trailing separator in the header": "id,text,label,\n" + BODY,
    "trailing separators in the rows": "id,text,label\n" + table([*row, ""] for row in ROWS[1:]),
    "spaces after separators": 'id, text\n1, "Hello, you"\n2, "Say ""hi""\nagain"\n3, a;b\n',
    "spaces except before quotes": "id, text, label\n" + BODY.replace("3,", "3, "),
    "title with commas": "Monday, May 6, 2024\n" + CLEAN,
    "index column": ",text,label\n" + BODY,
}


@pytest.mark.filterwarnings("ignore:Passed over")
@pytest.mark.parametrize("name", ["a.csv", "a.TSV"])
@pytest.mark.parametrize("field", [None, 2])
@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_like_a_clean_file(write, name, field, variant):
    assert list(lm.read(write(name, VARIANTS[variant]), field=field)) == TEXTS


@pytest.mark.filterwarnings("ignore::lexmill.ReadWarning")
def test_what_the_csv_module_writes_comes_back_with_its_lines(write, block_bytes):
    chance = random.Random(7)
    for _ in range(400):
        dialect = {
            "delimiter": chance.choice(",;\t"),
            "quoting": chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        }
        content, expected = table([["id", "text", "note"]], **dialect), []
        for number in range(8):
            cells = ["".join(chance.choices('aaé ,;\t"\n\r', k=chance.randrange(6))) for _ in "ab"]
            cells[0] = cells[0].lstrip(" ")
            expected.append((("a.csv", len(content.encode().splitlines()) + 1), cells[0]))
            content += table([[number, *cells]], **dialect) + chance.choice(["", "", "", "\n"])
        # Between tabs, a few bytes cannot show whether quotes wrap cells.
        block_bytes(1000 if dialect["delimiter"] == "\t" else chance.randint(22, 200))
        assert list(lm.read(write("a.csv", content)).with_origins()) == expected, content


def test_the_sms_table_has_bare_quotes_and_no_header():
    path = public_file("tables/SMSSpamCollection.tsv")
    expected = [line.split("\t")[1] for line in path.read_text("utf-8").split("\n")[:-1]]
    assert len(expected) == 5574
    assert list(lm.read(path, field=2)) == expected


@pytest.mark.parametrize("field", ["v2", 2])
def test_the_spam_table_is_latin1(field):
    header = True if field == 2 else None
    path = public_file("tables/spam.csv")
    with pytest.raises(lm.ReadError, match=r"spam\.csv, line \d+: .*--encoding"):
        list(lm.read(path, field=field))
    with path.open(encoding="latin-1", newline="") as file:
        expected = [row["v2"] for row in csv.DictReader(file)]
    assert len(expected) == 5572
    assert list(lm.read(path, field=field, header=header, encoding="latin-1")) == expected


def test_cells_are_never_retyped_and_stay_in_arrow(write):
    [batch] = lm.read(write("a.csv", "text\n007\nNA\nnull\n1.50\n")).batches()
    assert batch.texts == pa.array(["007", "NA", "null", "1.50"], pa.large_string())


@pytest.mark.parametrize("content", ["id,text\n1,a\n2,\n3,b\n", 'text\na\n""\nb\n'])
def test_missing_values_are_empty_and_counted(write, content):
    with pytest.warns(lm.ReadWarning, match="1 missing value "):
        assert list(lm.read(write("a.csv", content))) == ["a", "", "b"]


@pytest.mark.parametrize("separator", ",\t")
def test_very_long_cells(write, separator):
    texts = [("word " * 50 + "\n") * 40_000, "x" * 5_000_000, "end"]
    content = table([["id", "text"], *enumerate(texts)], delimiter=separator)
    assert list(lm.read(write("a.csv", content))) == texts


def test_the_limit_of_the_csv_module_is_left_alone(write):
    name = write("a.csv", "id, text\n1, " + "x" * 200_000)
    script = f"import csv, lexmill; print(len(*lexmill.read({name!r})), csv.field_size_limit())"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"200000", b"131072"]


def test_in_a_single_column_separators_are_text(write):
    name = write("a.csv", 'text\nWell, yes\n"Two\nlines"\ntext, too\na;b\n')
    assert list(lm.read(name)) == ["Well, yes", "Two\nlines", "text, too", "a;b"]


@pytest.mark.parametrize(
    "texts",
    [['"Open', "middle", 'shut"'], ['"Hi" she said', '"Hi"', '5"'], ['"Hi, you"', "No, thanks"]],
)
def test_bare_quotes_between_tabs_are_text(write, texts):
    name = write("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert list(lm.read(name)) == texts


@pytest.mark.parametrize("rows", ['1\t"a, b"\n2\tc\n', '1\t"a, b"\n2\t"c"\n'])
def test_quotes_that_a_writer_put_between_tabs_are_removed(write, rows):
    assert list(lm.read(write("a.tsv", "id\ttext\n" + rows))) == ["a, b", "c"]


def test_quoting_can_be_turned_off(write):
    assert list(lm.read(write("a.csv", 'id,text\n1,"Hi"\n'), quotes=False)) == ['"Hi"']


@pytest.mark.parametrize("size", [20, 1000])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,too,many", "3 cells"),
        ("stray", "1 cell "),
        ('2,"unclosed', "never closed"),
        ('2,"Hi" she said', "--no-quotes"),
    ],
)
def test_broken_rows_stop_the_job_or_are_counted(write, block_bytes, size, row, cause):
    block_bytes(size)
    name = write("a.csv", f'id,text\n1,"a\nb"\n{row}\n3,c\n4,d\n')
    with pytest.raises(lm.ReadError, match=rf"a\.csv, line 4: .*{cause}"):
        list(lm.read(name))
    with pytest.warns(lm.ReadWarning, match=r"Skipped 1 broken row: a\.csv, line 4"):
        assert list(lm.read(name, skip_broken=True)) == ["a\nb", "c", "d"]


@pytest.mark.parametrize(
    "content",
    [
        "id,kind,body\n1,text,hello\n",
        "Title\n\nid;kind;body\n1;a;b\n2;c;d\n",
        ",kind,body\n0,text,hello\n1,text,again\n",
    ],
)
def test_a_missing_field_lists_the_columns(write, content):
    with pytest.raises(lm.ReadError, match=r"no field 'text'.* 2 'kind', 3 'body'.*--field"):
        list(lm.read(write("a.csv", content)))


def test_columns_of_the_same_name(write):
    assert list(lm.read(write("a.csv", "Text,text\na,b\n"))) == ["b"]
    with pytest.raises(lm.ReadError, match="several fields"):
        list(lm.read(write("a.csv", "text,text\na,b\n")))


@pytest.mark.parametrize("content", ["1,red\n2,blue\n", "ham,red\nham,blue\n"])
def test_a_first_row_like_the_others_is_data(write, content):
    assert list(lm.read(write("a.csv", content), field=2)) == ["red", "blue"]


@pytest.mark.parametrize(
    "rows",
    [
        ["fox,red", "owl,grey"],
        ["hello world,NA", "foo bar,1", "baz qux,2"],
        ["Thanks", *(f"phrase number {n}" for n in range(30))],
        ["comment", "so be it"],
        ["review,good stuff", "mail,bad stuff"],
        ["0,1", "red fox,5", "old owl,6"],
        ["name,5", "fox,1", "name,5", "owl,2"],
        ["country,2023,2024", "France,1,2", "Peru,3,4"],
    ],
)
def test_a_doubtful_header_is_asked_about(write, rows):
    name = write("a.csv", "\n".join([*rows, ""]))
    texts = [row.split(",")[0] for row in rows]
    with pytest.raises(lm.ReadError, match=r"line 1: .*--header or --no-header"):
        list(lm.read(name, field=1))
    assert list(lm.read(name, field=1, header=True)) == texts[1:]
    assert list(lm.read(name, field=1, header=False)) == texts


@pytest.mark.parametrize("header", [None, True])
def test_a_first_row_that_may_be_a_title_is_asked_about(write, header):
    name = write("a.csv", "name,\nbob,hello\nann,hi\n")
    with pytest.raises(lm.ReadError, match=r"line 1: .*--skip-lines, and add --no-header"):
        list(lm.read(name, field=2, header=header))
    assert list(lm.read(name, field=2, header=False, skip_lines=1)) == ["hello", "hi"]


@pytest.mark.parametrize(
    "content",
    [
        "ham,hello there\nspam,win money\n\nham,text\nham,bye\n",
        "ham,hello there\n\nspam,text\neggs,bye\n",
        "hello\n\ntext\nbye\n",
        "1,hello,\n2,text,x\n3,bye,y\n",
        "ham,hello,\nspam,text,a\neggs,yo,c\n",
        "ham, hello there\nspam,text\neggs,bye\n",
        "ham,\nham,text\nspam,bye\n",
    ],
)
def test_rows_do_not_pass_for_titles(write, content):
    with pytest.raises(lm.ReadError, match="--skip-lines"):
        list(lm.read(write("a.csv", content)))


@pytest.mark.parametrize("options", [{}, {"field": 2, "header": True}])
def test_a_title_above_any_names(write, options):
    name = write("a.csv", "Report\n\nname,text,2024\nbob,a,5\nann,b,6\n")
    with pytest.warns(lm.ReadWarning, match="1 title row"):
        assert list(lm.read(name, **options)) == ["a", "b"]


def test_titles_are_counted(write):
    documents = lm.read(write("a.csv", VARIANTS["details"]), write("b.csv", CLEAN))
    with pytest.warns(lm.ReadWarning, match=r"Passed over 2 title rows at the top of a\.csv$"):
        assert list(documents) == TEXTS * 2
    assert documents.report.titles == 2


@pytest.mark.parametrize(
    "content",
    [
        "text\tlabel\n1\tred fox\ta\n2\towl\tb\n",
        '"label"\t"text"\n"x"\t"a"\t"red fox"\n"y"\t"b"\t"owl"\n',
        '"text","n"\n"1","red fox",5\n"2","owl",NA\n',
        "text\n1\tred fox\n2\towl\n",
    ],
)
def test_row_names_as_r_writes_them(write, content):
    assert list(lm.read(write("a.tsv", content))) == ["red fox", "owl"]


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,Hello,you\n2,No,thanks\n",
        'id,text\n"a1",Hello, you\n"a2",No, thanks\n',
        "text\tlabel\nred fox\ta\t0.9\nold owl\tb\t0.7\n",
        "id\ttext\n1\tred fox\tpos\n2\told owl\tneg\n",
    ],
)
def test_a_cell_too_many_is_not_taken_for_a_row_name(write, content):
    with pytest.raises(lm.ReadError, match="line 2: the row has 3 cells"):
        list(lm.read(write("a.csv", content)))


@pytest.mark.parametrize(
    ("content", "options", "text"),
    [
        ('id,text\n1,"say \\"hi\\" now"\n', {"escape": "\\"}, 'say "hi" now'),
        ('id,text\n1,"two\nlines \\"hi\\""\n', {"escape": "\\"}, 'two\nlines "hi"'),
        ('id\ttext\n1\t"say \\"hi\\" now"\n', {"escape": "\\"}, 'say "hi" now'),
        ("id;text\nsport;'They won; fans cheered'\n", {"quote": "'"}, "They won; fans cheered"),
        ("'id','text'\n'1','it''s \"so\"'\n", {"quote": "'"}, 'it\'s "so"'),
    ],
)
def test_other_quoting_is_named_and_then_read(write, content, options, text):
    with pytest.raises(lm.ReadError, match=f"give --{next(iter(options))} ") as caught:
        list(lm.read(write("a.csv", content)))
    assert "--skip-broken" not in str(caught.value)
    assert "--no-quotes" not in str(caught.value) or "\t" in content
    assert list(lm.read("a.csv", **options)) == [text]


def test_apostrophes_do_not_cut_a_text_unnoticed_where_there_is_no_header(write):
    name = write("a.csv", "sport;'They won; fans cheered'\n")
    with pytest.raises(lm.ReadError, match="give --quote "):
        list(lm.read(name, field=2, header=False))
    assert list(lm.read(name, field=2, header=False, quote="'")) == ["They won; fans cheered"]


def test_a_backslash_that_escapes_nothing_stays(write):
    name = write("a.csv", 'id,text\n1,C:\\dir\n2,"C:\\\\dir, \\d"\n')
    assert list(lm.read(name, escape="\\")) == ["C:\\dir", "C:\\dir, \\d"]
    name = write("a.csv", "text,id\nsad :\\,1\nb,C:\\\nc,3\n")
    assert list(lm.read(name, escape="\\")) == ["sad :\\", "b", "c"]


@pytest.mark.parametrize(
    "dialect", [{"quotechar": "'"}, {"quotechar": "^"}, {"escapechar": "\\", "doublequote": False}]
)
def test_other_dialects_of_the_csv_module_come_back(write, block_bytes, dialect):
    chance = random.Random(5)
    options = {"quote": dialect.get("quotechar"), "escape": dialect.get("escapechar")}
    for _ in range(100):
        texts = ["a" + "".join(chance.choices("a ,\"'^\\\n", k=6)) for _ in range(8)]
        content = table([["id", "text"], *enumerate(texts)], **dialect)
        block_bytes(chance.randint(22, 200))
        assert list(lm.read(write("a.csv", content), **options)) == texts, content


def test_rows_that_each_open_a_quote_are_read_a_few_times_each(write, monkeypatch):
    lines_read = []
    lines = Block.lines

    def counted_lines(block, first=0):
        for line in lines(block, first):
            lines_read.append(line)
            yield line

    monkeypatch.setattr(Block, "lines", counted_lines)
    name = write("a.csv", "id,text\n" + 'a","b\n1,sound\n' * 1000)
    with pytest.warns(lm.ReadWarning, match="Skipped 1,000 broken rows"):
        assert list(lm.read(name, skip_broken=True)) == ["sound"] * 1000
    assert len(lines_read) < 20 * 2000


def test_lines_can_be_skipped(write):
    name = write("a.csv", "a,wide,title\nid,text\n1,one\n")
    with pytest.raises(lm.ReadError, match="--skip-lines"):
        list(lm.read(name))
    assert list(lm.read(name, skip_lines=1).with_origins()) == [(("a.csv", 3), "one")]


def test_digits_are_a_name_if_there_is_one_and_else_a_number(write):
    name = write("a.csv", "id,2024,1\n7,a,b\n")
    found = [list(lm.read(name, field=field, header=True)) for field in ["2024", "1", "2", 1]]
    assert found == [["a"], ["b"], ["a"], ["7"]]
    assert list(lm.read(write("b.csv", "2,red\n3,blue\n"), field="2")) == ["red", "blue"]


def test_one_column_of_a_tsv_file_with_and_without_quoting(write):
    assert list(lm.read(write("a.tsv", 'text\n"a\nb ""c"""\nd\n'))) == ['a\nb "c"', "d"]
    assert list(lm.read(write("a.tsv", 'text\n"a\nb"\n5" disk\n'))) == ['"a', 'b"', '5" disk']


def test_a_comma_in_every_text_is_not_the_separator(write):
    name = write("a.csv", "1;Hi, you\n2;No, thanks\n")
    assert list(lm.read(name, field=2)) == ["Hi, you", "No, thanks"]


def test_arrow_and_the_csv_module_agree_on_damaged_tables(write, block_bytes, monkeypatch):
    def outcome(name):
        documents = lm.read(name, skip_broken=True, quotes=quotes, header=True)
        with warnings.catch_warnings(action="ignore"):
            return list(documents.with_origins()), documents.report

    chance = random.Random(11)
    cells = ["a", "é b", '"a,b"', '"a\nb"', '"a""b"', '""', "", " ", '"\r"']
    junk = ['"', '""', ",", "\n", "\r", "\r\n", "x", " ", "\ufeff", "\0"]
    for _ in range(400):
        rows = (",".join(chance.choices(cells, k=2)) for _ in range(chance.randint(1, 12)))
        body = list(chance.choice(["\n", "\r\n", "\r"]).join([*rows, ""]))
        for _ in range(chance.randint(0, 3)):
            body.insert(chance.randint(0, len(body)), chance.choice(junk))
        name, quotes = write("a.csv", "id,text\n1,one\n" + "".join(body)), chance.random() < 0.8
        block_bytes(chance.choice([16, 40, 1000]))
        quick = outcome(name)
        with monkeypatch.context() as patch:
            patch.setattr("lexmill.corpus.formats.table.regular_rows", lambda *_: (([], []), 0))
            assert quick == outcome(name), "".join(body)
