"""The page of `judge compare --html`, in headless Chromium."""

from playwright.sync_api import expect

from tests.support import CORRECT

HOSTILE = '<img src=x onerror="alert(1)">'


def test_the_page_has_the_matrix_and_the_queries_beside_the_limit(browser, here):
    here.write("right.py", CORRECT)
    here.write(f"{HOSTILE}.py", f"print({HOSTILE!r})")
    tests = "--test", "small/one", "--test", "small/random"
    here.judge("compare", "sort-012", "right.py", f"{HOSTILE}.py", *tests, "--html", "page.html")
    page, trouble, address = browser.new_page(), [], (here.path / "page.html").as_uri()
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.goto(address)
    expect(page.locator("#matrix tbody th").last).to_have_text(f"{HOSTILE}.py")
    expect(page.locator(".cell")).to_have_text(["AC", "AC", "WA", "WA"])
    page.check("[value=queries]")
    expect(page.locator(".cell.AC")).to_have_text(["2", "80"])
    page.locator(".cell.WA").first.hover()
    expect(page.locator("#told")).to_contain_text(HOSTILE)
    chart = page.locator("svg").first
    expect(chart).to_have_attribute("aria-label", "Queries against the first number of the input")
    expect(chart.locator(".faded")).to_have_attribute("data-solution", "0")
    # The solution uses all of the limit on the first test, and less on the second.
    limit, used = (
        [
            float(point.split(",")[1])
            for point in chart.locator(line).get_attribute("points").split()
        ]
        for line in ("polyline.limit", "[data-solution='0'] polyline")
    )
    assert min(limit) < min(used) and max(limit) == max(used)
    assert (page.locator("img").count(), trouble) == (0, [])
    page.close()
