"""What leaves the page or comes from outside it: the clipboard, printing, PDFs and file pickers."""

from pathlib import Path

import pytest

from browseruse.core.pdf import read_pdf
from tests.support.web import do, lines_of


@pytest.mark.parametrize(
    "copy",
    [
        "navigator.clipboard.writeText('fern-7')",
        "navigator.clipboard.write([new ClipboardItem({'text/plain': 'fern-7'})])",
        "f.value = 'fern-7'; f.select(); document.execCommand('copy'); f.value = ''",
    ],
)
def test_what_a_button_copies_is_told_once(visit, copy):
    session = visit(f'<input id=f><button onclick="{copy}">Copy</button><button>Other</button>')
    assert 'copied to the clipboard: "fern-7"' in do(session, "click", "Copy")
    assert "clipboard" not in do(session, "click", "Other")


def test_printing_saves_a_pdf(visit):
    session = visit("""<title>Receipt</title><p>Two tickets</p><button onclick="print()">Print</button>
        <iframe hidden srcdoc=Slip></iframe><button onclick="frames[0].print()">Slip</button>""")
    assert "downloaded" in do(session, "click", "Print")
    assert "only a whole page can be printed" in do(session, "click", "Slip")
    [printout] = session.downloads
    assert printout.name == "Receipt.pdf"
    assert "Two tickets" in read_pdf(printout.read_bytes())[1]


def test_a_pdf_in_a_new_tab_can_be_read(visit, web, page):
    page.set_content("<p>Reference KX-40917<p>Thank you")
    web.add("/bill.pdf", page.pdf(), {"Content-Type": "application/pdf"})
    session = visit("<a href=bill.pdf target=_blank>Bill</a>")
    assert "extract_text reads this PDF" in do(session, "click", "Bill")
    assert "Reference KX-40917" in do(session, "extract_text")
    assert "KX-40917" in do(session, "extract_text", query="reference")


def test_a_download_in_a_new_tab_leaves_no_blank_tab(visit, web):
    web.add("/a.csv", b"1,2", {"Content-Disposition": "attachment"})
    session = visit("<a href=a.csv target=_blank>Export</a>")
    assert "downloaded" in do(session, "click", "Export")
    assert lines_of(session) == ["<a> Export → /a.csv"]


def test_the_file_system_pickers_upload_and_save(visit):
    Path("in.txt").write_text("twine")
    html = """<button onclick="load()">Open</button><button onclick="save()">Export</button><script>
        async function load() { text = await (await (await showOpenFilePicker())[0].getFile()).text() }
        async function save() {
          const stream = await (await showSaveFilePicker({suggestedName: "out.txt"})).createWritable();
          await stream.write("Get " + text); await stream.write({type: "write", position: 0, data: "Buy"});
          await stream.close() }</script>"""
    session = visit(html, files=["in.txt"])
    do(session, "upload_file", "Open", path="in.txt")
    assert "downloaded" in do(session, "click", "Export")
    assert [(path.name, path.read_text()) for path in session.downloads] == [("out.txt", "Buy twine")]


@pytest.mark.parametrize(
    ("on_change", "held"),
    [("", ["a.txt", "b.txt"]), ("fetch('/up', {method: 'POST', body: files[0]})", ["b.txt"])],
    ids=["kept for the form", "sent at once"],
)
def test_a_second_file_for_a_hidden_field(visit, page, on_change, held):
    for name in ("a.txt", "b.txt"):
        Path(name).write_text(name)
    html = f'<input id=f type=file multiple hidden onchange="{on_change}"><button onclick="f.click()">Add</button>'
    session = visit(html, files=["a.txt", "b.txt"])
    for name in ("a.txt", "b.txt"):
        assert do(session, "upload_file", "Add", path=name).startswith("gave")
    assert page.evaluate("[...f.files].map(file => file.name)") == held


@pytest.mark.parametrize(
    "read",
    [
        "file.text()",
        "new Promise(end => { const reader = new FileReader(); reader.onload = end; reader.readAsText(file) })",
    ],
    ids=["blob", "reader"],
)
def test_an_upload_waits_while_the_page_reads_the_file(visit, read):
    Path("in.txt").write_text("twine")
    html = f"""<input type=file aria-label=List onchange="take(files[0])"><p id=out><script>
        async function take(file) {{ for (let n = 0; n < 150; n++) await {read};
          out.innerText = "Imported" }}</script>"""
    session = visit(html, files=["in.txt"])
    assert "Imported" in do(session, "upload_file", "List", path="in.txt")
