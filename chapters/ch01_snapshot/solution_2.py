"""Exercise 2: find the controls that the snapshot misses."""

import main

PAGE = """
<button>Save</button>
<div onclick="this.remove()">Dismiss</div>
<details><summary>More options</summary><p>Nothing yet.</p></details>
<div contenteditable>Dear diary</div>
<span role="tab">Reviews</span>
"""

with main.open_stage() as stage:
    stage.page.goto("about:blank")
    stage.page.set_content(PAGE)
    print("Before:", *main.snapshot(stage.page).splitlines()[2:], sep="\n  ")
    main.CONTROLS += ", [onclick], summary, [contenteditable], [role=tab]"
    print("After:", *main.snapshot(stage.page).splitlines()[2:], sep="\n  ")
