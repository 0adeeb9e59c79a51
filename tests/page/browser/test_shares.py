"""The Shares screen asks for its checks, splits, saves, and passes its split on to the report."""

from tests.page.browser.conftest import expect


def test_from_no_checks_to_a_table_and_a_report(person, serve, tables):
    truth = tables.flowers(120, given=6)
    rows = tables.read("flowers.csv")
    beds = {row: "<east>" if kind == "rose" else "west" for row, kind in truth.items()}
    tables.write("flowers.csv", [rows[row] | {"bed": beds[row]} for row in rows])
    client = serve("flowers.csv", "kind")
    person.visit(client.address).go("Shares")
    person.button("Answer 114 checks").click()
    expect(person.page.locator("nav [aria-current]")).to_have_text("Label")
    assert client.state()["run"] == {"kind": "checks", "nLeft": 114}
    checks = [row for row, _ in client.sitting.questions(60, checks=True)]
    client.sitting.tell(checks, [truth[row + 2] for row in checks])
    person.catch_up()

    person.go("Shares")
    person.page.get_by_label("Split by").select_option("bed")
    person.sees('"rose" is higher in "<east>" than in "west".')
    person.button("Save as a table").click()
    person.sees("flowers-shares-by-bed.csv", ".saved")
    saved = tables.read("flowers-shares-by-bed.csv").values()
    roses = {own["segment"]: float(own["share"]) for own in saved if own["class"] == "rose"}
    assert roses["<east>"] > 0.9 > 0.1 > roses["west"]
    client.act("write", name="out.csv", report=True)
    assert "Shares by &#34;bed&#34;" in (tables.folder / "out.html").read_text(encoding="utf-8")
