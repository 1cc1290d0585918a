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
    print("Before:", main.snapshot_of_html(stage.page, PAGE), sep="\n")
    main.CONTROLS += ", [onclick], summary, [contenteditable], [role=tab]"
    print("\nAfter:", main.snapshot_of_html(stage.page, PAGE), sep="\n")
