"""From no idea of the classes, through themes, to a page that guesses."""

from collections import Counter

from tests.page.browser.conftest import expect


def test_themes_are_split_merged_named_and_accepted(serve, tables, person):
    truth = tables.tickets(120)
    client = serve("tickets.csv", "topic")
    page = person.visit(client.address).page
    themes = page.locator("form.theme")
    expect(themes.first).to_be_visible()
    page.get_by_label("How many").select_option("3")
    expect(themes).to_have_count(3)
    person.sees("40 rows · 33%", "form.theme >> nth=0")
    themes.first.get_by_role("button", name="Split").click()
    expect(themes).to_have_count(4)
    themes.first.get_by_role("button", name="Merge").click()
    page.locator("dialog button").nth(1).click()
    expect(themes).to_have_count(3)
    expect(themes.first.get_by_role("checkbox")).to_have_count(8)

    themes.first.get_by_role("checkbox").first.uncheck()
    themes.first.get_by_label("Name of the class").fill("<first>")
    person.keys.press("Enter")
    expect(themes).to_have_count(2)
    assert client.sitting.evidence.class_sizes.tolist() == [7]
    person.button("Accept all 2").click()
    page.locator("dialog").get_by_role("button", name="Accept").click()
    expect(themes).to_have_count(0)
    pairs = Counter((client.label(number), topic) for number, topic in truth.items())
    assert sorted(n for (label, _), n in pairs.items() if label) == [5, 5, 7]

    person.go("Label")
    person.sees("%", ".choices")
