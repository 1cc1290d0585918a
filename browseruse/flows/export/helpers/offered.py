"""Every name that the body of an exported test may use."""
# ruff: noqa: F401

import os
from contextlib import suppress
from datetime import date
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Error, Page, expect

from browseruse.core.text import normalize
from browseruse.flows.export.helpers.boxes import choose_boxes
from browseruse.flows.export.helpers.dates import pick_date, pick_day
from browseruse.flows.export.helpers.finding import (
    beside,
    field_named,
    in_column,
    in_group,
    in_list,
    in_row_with,
    innermost,
    labelled,
    linking_to,
    preferring,
    showing,
)
from browseruse.flows.export.helpers.lists import ItemList
from browseruse.flows.export.helpers.patterns import mentioning, named, with_any_numbers, with_part
from browseruse.flows.export.helpers.pointer import drag, drop_file, save_download, scroll, select_text, spot, upload
from browseruse.flows.export.helpers.preparing import open_shadow_roots, totp
from browseruse.flows.export.helpers.reading import (
    cell_values,
    field_values,
    heading_values,
    lines_with,
    text_of,
    url_values,
    values_between,
)
from browseruse.flows.export.helpers.waiting import appears
from browseruse.flows.export.helpers.watch import Watch
from browseruse.flows.filters import apply_filters, require_yes_or_no, split_items
