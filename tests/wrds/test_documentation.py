from pathlib import Path

from factorzoo.wrds.documentation import reference_page

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "variables.md"


def test_the_reference_page_is_current():
    remedy = "Run: python -m factorzoo.wrds.documentation > docs/reference/variables.md"
    assert PAGE.read_text(encoding="utf-8") == reference_page(), remedy
