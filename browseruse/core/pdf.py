"""The text of a PDF file."""

from __future__ import annotations

import re
import threading
from contextlib import closing

from browseruse.core.errors import ActionError, require

MAX_PDF_PAGES = 1000
PDF_NOISE = re.compile("[\r\x02\ufffe]")  # the last two stand for a hyphen at the end of a line

_pdfium_lock = threading.Lock()  # PDFium is not thread-safe


def read_pdf(data: bytes) -> tuple[str, str]:
    """Return the title and the text of a PDF. Raise ActionError if it is broken, too long or has no text."""
    pdfium = require("pypdfium2", "research")
    try:
        with _pdfium_lock, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise ActionError(f"the PDF has {len(pdf)} pages, and the limit is {MAX_PDF_PAGES}")
            text = "\n\n".join(page.get_textpage().get_text_bounded() for page in pdf)
            title = pdf.get_metadata_value("Title")
    except pdfium.PdfiumError as failure:
        raise ActionError(f"the PDF cannot be read: {failure}") from None
    if not text.strip():
        raise ActionError("the PDF has no text; it may be a scan")
    return title, PDF_NOISE.sub("", text)
