"""The manual's examples, each marked by a comment with its name."""

import re

from harness import SOURCE


def example(page, name):
    text = (SOURCE / "man" / page).read_text()
    block = re.search(rf'^\.\\" {re.escape(name)}\n\.Bd.*?\n(.*?)^\.Ed', text, re.M | re.S)[1]
    return block.replace("\\&", "").replace("\\e", "\\")
