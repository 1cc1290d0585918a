"""The page scripts are joined into one scope, where a later definition would silently replace an earlier one."""

import re
from collections import Counter

from browseruse.browser.documents import SCRIPTS, script


def test_no_two_scripts_define_the_same_function():
    source = "\n".join(map(script, SCRIPTS))
    names = Counter(re.findall(r"^(api\.\w+(?= =)|(?:async )?function \w+)", source, flags=re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []
