from tests.batch.classes import work


def test_the_report_groups_mistakes_and_lists_who_needs_attention(week):
    week.hand_in(a=work(), b=work("w**2"), c=work("w**2"), d=work("w + 1"), e=work("1 + w"))
    week.hand_in(f=work("abs(w)", "'<script>'"), **{"g&h": "{"})
    week.grade()
    page = week.text("report.html")
    assert "6 graded, 1 unreadable." in page
    assert "mean 3.5, median 3.5, of 10" in page
    assert "double 17% seven 83% why –" in page
    assert "double squared 2 students That is the square. b, c" in page
    assert page.count("students return this") == 1
    assert "double 2 students return this" in page
    assert page.endswith("d, e")
    assert "Could not be read (1) g&amp;h" in page
    assert "<script" not in (week.out / "report.html").read_text()
