import pypdfium2
import pytest


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page asks for anything else, or its text runs or becomes markup."""
    page, requests, complaints, opened = browser.new_page(), [], [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)

    def go(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield go
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0
    assert (requests, complaints) == (opened, [])
    page.close()


@pytest.fixture
def printed():
    """Print a page on A4, and give each sheet's text. The test fails if any lies in the side margins."""

    def sheets(page):
        texts = []
        for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")):
            text, margin = sheet.get_textpage(), 14 * 72 / 25.4
            boxes = [text.get_rect(number) for number in range(text.count_rects())]
            assert all(margin < left and right < sheet.get_width() - margin for left, _, right, _ in boxes)
            texts.append(" ".join(text.get_text_bounded().split()))
        return texts

    return sheets


@pytest.fixture
def markup():
    return '</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">&amp;'
