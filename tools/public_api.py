"""Print the library's public API, from the pages that `cargo doc --no-deps --lib` has written."""

import argparse
import html
import re
from collections.abc import Iterator
from pathlib import Path

PAGES = Path(__file__).resolve().parent.parent / "target/doc/fxi"
# Unstable, so no program can depend on them.
UNSTABLE_TRAITS = re.compile(r"\b(Freeze|UnsafeUnpin|StructuralPartialEq) for")


def plain(markup: str) -> str:
    markup = re.sub(r"<summary.*?</summary>|<a [^>]*data-notable-ty.*?</a>", "", markup)
    text = html.unescape(re.sub(r"<[^>]+>", "", re.sub(r"</?div[^>]*>", " ", markup)))
    return " ".join(text.split()).replace("( ", "(").replace(", )", ")")


def members(page: str) -> Iterator[str]:
    """The declaration, the methods and the traits. What a trait brings with it is left out."""
    yield from map(plain, re.findall(r'<pre class="rust item-decl">(.*?)</pre>', page, re.S))
    own = page.partition('<h2 id="blanket-implementations"')[0].partition('<h2 id="deref-methods')[0]
    traits = []
    for header in map(plain, re.findall(r'<h[34] class="code-header">(.*?)</h[34]>', own, re.S)):
        if header.startswith(("pub ", "type ")):
            yield header
        elif (found := re.match(r"impl(?:<.*?>)? (.*) for ", header)) and not UNSTABLE_TRAITS.search(header):
            if found[1].isidentifier():
                traits.append(found[1])
            elif not found[1].startswith("!"):
                yield header
    if traits:
        yield "impl " + ", ".join(sorted(traits))


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    items = re.findall(r'<li><a href="([^"#]+)">([\w:]+)</a>', (PAGES / "all.html").read_text())
    for link, name in sorted(items, key=lambda item: item[1]):
        print(name)
        for member in members((PAGES / link).read_text()):
            print(f"    {member}")


if __name__ == "__main__":
    main()
