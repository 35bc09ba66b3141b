"""Static pictures, on wide pages and narrow ones."""

from tests.evaluate.test_groups import chain, compared


def test_two_groups_stand_abreast_or_else_whole_one_below_the_other(page):
    # Long headings make each panel over 300 px wide.
    result = compared(
        chain().replace(
            {"f": "women who answered the first wave", "m": "men, who answered the second wave"}
        )
    )
    page.set_content(result._repr_mimebundle_()["text/html"])
    for width, abreast in [(1100, True), (420, False)]:
        page.set_viewport_size({"width": width, "height": 900})
        first, second = (
            page.get_by_alt_text(f"sex = {group}").bounding_box() for group in result.groups
        )
        assert (first["y"] == second["y"]) == abreast
        assert all(box["x"] + box["width"] <= width for box in (first, second))
