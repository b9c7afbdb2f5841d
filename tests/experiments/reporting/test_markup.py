"""A user's text is not read as markup."""

from pandaspin_experiments.reporting.markup import latex_table, markdown_table, markdown_text


def test_names_stay_text_in_markdown():
    assert markdown_text("~~a~~ <b> |$_\n") == r"\~\~a\~\~ &lt;b&gt; \|\$\_\\n"
    starts = ["# a", "## a", "- a", "1. a", "-1.5 points", "2.5%"]
    assert [*map(markdown_text, starts)] == [r"\# a", r"\## a", r"\- a", r"1\. a", *starts[4:]]
    assert markdown_table([["a", 1], ["bb", 2]]) == "| a | 1 |\n| --- | --- |\n| bb | 2 |\n"


def test_names_stay_text_in_latex():
    lines = latex_table([["name", "%"], ["[a]<b>|", "x--y"], ["*c\n\n", "{_}"]]).splitlines()
    assert lines[4:6] == [
        r"{[}a{]}\textless{}b\textgreater{}\textbar{} & x-{}-y \\",
        r"{*}c\textbackslash{}n\textbackslash{}n & \{\_\} \\",
    ]
